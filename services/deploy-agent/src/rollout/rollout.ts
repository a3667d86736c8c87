import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS } from '@outerloop/integrations';
import {
  clip,
  DidNotRun,
  isDidNotRun,
  isPending,
  isToolFailed,
  type Json,
  messageOf,
  pending,
  type Reconciled,
  type ToolContext,
  ToolFailed,
} from '@outerloop/sdk';
import type { Method } from '../options.ts';
import type { Pinned } from '../plan.ts';
import { askRunning, type Running, whyUnhealthy } from '../probes.ts';
import { NEEDS_A_PERSON } from '../records.ts';
import { sourceOf, sourceOfOnly } from '../source.ts';
import { type Release, type Target, valuesOf } from '../targets.ts';
import { commandJob } from './command-job.ts';
import { type Job, jobFolder } from './job.ts';
import { workflowJob } from './workflow-job.ts';

/** A rollout that ends this soon is seen through at once. A longer one waits, and holds no worker. */
const BRIEF_MS = 3_000;
/** How long a job may leave no trace: GitHub lists a run late, and another machine's command cannot be seen at all. */
const UNSEEN_MS = 3 * MINUTE_MS;

/** How far a rollout has come. It is the action's handle, so it is in the log. */
interface Progress {
  attempt: number;
  stage: 'job' | 'health';
  /** When the stage began. */
  since: number;
  /** When its job was last seen at work. */
  seenAt?: number | undefined;
  ref?: Json;
  link?: string | undefined;
  /** Why the release failed. From then on, the stages are those of putting the old one back. */
  failure?: string;
  /** The only job folder whose workers may start to put it back. */
  home?: string;
}

/**
 * One deploy or rollback: its job, then the health check, then, for a deploy that failed, the same two with the version
 * that ran before. Any worker can carry on from the log, and no job is ever started twice.
 */
export class Rollout {
  readonly #folder: ReturnType<typeof jobFolder>;

  constructor(
    readonly kind: 'deploy' | 'rollback',
    readonly target: Target,
    readonly context: ToolContext<Pinned>,
    stateDirectory: string,
  ) {
    this.#folder = jobFolder(stateDirectory);
  }

  async start(): Promise<unknown> {
    const began = Date.now();
    const progress: Progress = { attempt: this.context.attempt, stage: 'job', since: began, seenAt: began };
    const { id, job } = this.#leg(progress);
    await this.#folder.home();
    if (!(await this.#folder.claim(id))) throw new Error('This attempt has been started before.');
    progress.ref = await job.start();
    void this.#folder.prune();

    // The job is under way, so a fault in watching it must not pass for one in starting it.
    const look = (from: Progress) => this.#advance(from).catch(() => this.#wait(from));
    let found = await look(progress);
    while (isPending(found) && !found.handle.failure && found.checkInMs < BRIEF_MS && Date.now() < began + BRIEF_MS) {
      await sleep(25);
      found = await look(found.handle);
    }
    if (isPending(found)) return found;
    if (found.outcome === 'happened') return found.result;
    if (found.outcome === 'failed') throw new ToolFailed(found.error);
    return this.#wait(progress);
  }

  resume(): Promise<Reconciled> {
    const { handle, attempt, startedAt } = this.context;
    if (handle?.attempt === attempt) return this.#advance(handle);
    // The worker stopped before it recorded anything. A workflow may yet show up; a command would have left its folder.
    const since = startedAt.getTime();
    return this.#advance({ attempt, stage: 'job', since, seenAt: this.#leg({}).method.workflow ? since : undefined });
  }

  #leg({ failure }: Pick<Progress, 'failure'>): { id: string; job: Job; method: Method; release: Release } {
    const { target, context } = this;
    const hash = createHash('sha256').update(`${context.idempotencyKey} ${context.attempt}`).digest('hex');
    const id = `job-${hash.slice(0, 20)}${failure ? '-back' : ''}`;
    const release = failure ? (context.pinned.from as Release) : context.pinned;
    const method = failure || this.kind === 'rollback' ? (target.rollback ?? target.deploy) : target.deploy;
    const values = { ...valuesOf(target, release), id };
    const job = method.workflow
      ? workflowJob(target, method, values, context)
      : commandJob(target, method, values, this.#folder.pathOf(id));
    return { id, job, method, release };
  }

  /** The longer it has taken, the less often it is looked at. */
  #wait(progress: Progress): Reconciled {
    const soonest = progress.stage === 'job' ? this.#leg(progress).job.pollMs : 250;
    const checkInMs = Math.max(soonest, Math.min(15_000, Math.round((Date.now() - progress.since) / 10)));
    return pending({ handle: progress, checkInMs });
  }

  async #advance(progress: Progress): Promise<Reconciled> {
    if (progress.stage === 'health') return this.#checkHealth(progress);
    const { id, job, method, release } = this.#leg(progress);
    const now = Date.now();
    if (progress.home && progress.home === (await this.#folder.home()) && (await this.#folder.claim(id))) {
      return job.start().then(
        (ref) => this.#wait({ ...progress, ref, since: now, seenAt: now }),
        (error) =>
          isDidNotRun(error) || isToolFailed(error) ? this.#failed(progress, messageOf(error)) : this.#wait(progress),
      );
    }

    const seen = await job.look(progress.ref);
    if (seen.state === 'succeeded')
      return this.#checkHealth({ ...progress, stage: 'health', since: now, link: seen.link });
    if (seen.state === 'failed') return this.#failed(progress, seen.detail, seen.untouched);
    if (seen.state === 'running') {
      if (method.workflow && now > progress.since + method.timeoutMs) {
        return this.#unknown(progress, `Run ${seen.ref} of the workflow has not ended within ${method.timeoutMs} ms.`);
      }
      // Each new handle is an event, so the time is renewed only once a minute.
      const seenAt = method.workflow || now < (progress.seenAt ?? 0) + MINUTE_MS ? progress.seenAt : now;
      return this.#wait({ ...progress, ref: seen.ref, seenAt });
    }
    if (seen.state === 'unseen' && now < (progress.seenAt ?? 0) + UNSEEN_MS) return this.#wait(progress);

    // Its absence proves nothing, since the job may still land. Only finding the release there is an answer.
    const running = await this.#running();
    const isNews = !progress.failure && release.commit !== this.context.pinned.from?.commit;
    if (running?.commit === release.commit && isNews) {
      return this.#checkHealth({ ...progress, stage: 'health', since: now });
    }
    const what =
      seen.state === 'lost'
        ? seen.detail
        : `This worker finds no trace of the ${method.workflow ? 'workflow run' : 'command'}.`;
    return this.#unknown(
      progress,
      `${what}\n${this.target.environment} ${running ? `runs ${running.version}` : 'does not say what it runs'}.`,
    );
  }

  #unknown({ failure }: Progress, evidence: string): Reconciled {
    const before =
      failure && `${this.context.pinned.version} failed: ${failure}\nThis is about putting the old version back.\n`;
    return { outcome: 'unknown', evidence: (before ?? '') + evidence };
  }

  /** To tell only whether one release runs, which is asked often, the repository is not needed. */
  async #running(expected?: Release): Promise<Running | undefined> {
    const { target, context } = this;
    const source = expected ? sourceOfOnly([expected]) : sourceOf(target, context.signal);
    return target.running && askRunning(target, target.running, source, context.signal).catch(() => undefined);
  }

  /** Says what keeps the target from being healthy on this release. */
  async #trouble({ commit, version }: Release): Promise<string | undefined> {
    const [unhealthy, running] = await Promise.all([
      whyUnhealthy(this.target, this.context.signal),
      this.#running({ commit, version }),
    ]);
    if (unhealthy) return `The health check failed: ${unhealthy}`;
    if (!this.target.running || running?.commit === commit || (!running?.commit && running?.version === version))
      return;
    return `${this.target.environment} ${running ? `reports ${running.version}` : 'does not say what it runs'}.`;
  }

  async #checkHealth(progress: Progress): Promise<Reconciled> {
    const { release } = this.#leg(progress);
    let trouble = await this.#trouble(release);
    if (trouble && Date.now() < progress.since + (this.target.health?.withinMs ?? MINUTE_MS))
      return this.#wait(progress);
    // After an outage of our own the time may be up at the first look, and one bad answer must not undo a release.
    for (let again = 0; trouble && again < 2; again++) trouble = await sleep(250).then(() => this.#trouble(release));
    if (this.context.signal.aborted) throw new DidNotRun('The health check was cut short.');
    if (trouble) return this.#failed(progress, trouble);

    const { service, environment, health } = this.target;
    const { pinned, approvedBy } = this.context;
    const { failure, link } = progress;
    if (failure)
      return {
        outcome: 'failed',
        error: `${release.version} was put back${health ? ' and is healthy' : ''}. ${failure}`,
      };
    const { version, commit, from } = pinned;
    const at = new Date().toISOString();
    const checked = health ? 'healthy' : 'not checked';
    return {
      outcome: 'happened',
      result: {
        service,
        environment,
        version,
        commit,
        previous: from?.version ?? null,
        health: checked,
        approvedBy,
        at,
        link,
      },
    };
  }

  async #failed(progress: Progress, cause: string, untouched = false): Promise<Reconciled> {
    const failed = (error: string): Reconciled => ({ outcome: 'failed', error });
    const { from, commit } = this.context.pinned;
    const { environment } = this.target;
    if (progress.failure) {
      return failed(
        `${NEEDS_A_PERSON} ${from?.version} could not be put back. ${clip(cause, 250)} Before that: ${progress.failure}`,
      );
    }
    if (untouched) return failed(`Nothing changed. ${cause}`);
    const running = await this.#running();
    const old = from?.commit && from.commit !== commit ? (from as Release) : undefined;
    if (running?.commit && running.commit !== commit && running.commit !== old?.commit) {
      return failed(
        `${environment} runs ${running.version}, which came from elsewhere, so nothing was put back. ${cause}`,
      );
    }
    if (progress.stage === 'job' && old && running?.commit === old.commit && !(await this.#trouble(old))) {
      return failed(`${environment} still runs ${old.version}. ${cause}`);
    }
    if (this.kind === 'rollback') return failed(`${NEEDS_A_PERSON} ${cause}`);
    if (!old) return failed(`${NEEDS_A_PERSON} There is no earlier version to put back. ${cause}`);
    // The log names the folder first, and only then is the job claimed in it: so no two machines can both start it.
    const now = Date.now();
    return this.#wait({
      attempt: progress.attempt,
      stage: 'job',
      since: now,
      seenAt: now,
      failure: cause,
      home: await this.#folder.home(),
    });
  }
}
