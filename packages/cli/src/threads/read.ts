import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Page, PageEnd, ThreadFilter } from '@outerloop/client';
import { type ApiOptions, connect } from '../api.ts';
import { age, fail, oneLine, plain, printJson, printList } from '../output.ts';
import { describeEvent, describeOrigin, describeState } from './describe.ts';
import { exitCodeOf } from './progress.ts';

const LARGEST_PAGE = 200;
const TELL_EVERY_MS = 2_000;

/** Reads pages until there are `limit` items, or no more. */
async function gather<K extends string, T>(
  name: K,
  limit: number,
  read: (page: Page) => Promise<Record<K, T[]> & PageEnd>,
): Promise<T[]> {
  const items: T[] = [];
  let cursor: string | undefined;
  let toldAt = Date.now();
  do {
    const page = await read({ cursor, limit: Math.min(limit - items.length, LARGEST_PAGE) });
    items.push(...page[name]);
    cursor = page.next ?? undefined;
    if (!page.lookedBackTo || Date.now() - toldAt < TELL_EVERY_MS) continue;
    toldAt = Date.now();
    console.error(`Still looking: ${items.length} found, back to ${page.lookedBackTo.slice(0, 10)}.`);
  } while (cursor && items.length < limit);
  if (cursor) console.error(`These are the newest ${limit}; --limit shows more.`);
  return items;
}

export async function list(words: string[], options: ApiOptions & ThreadFilter & { limit: number }) {
  const { json, as, limit, ...filter } = options;
  const api = await connect({ as });
  const threads = await gather('threads', limit, (page) =>
    api.threads({ q: words.join(' ') || undefined, ...filter, ...page }),
  );
  if (threads.length === 0 && filter.agent) {
    const names = (await api.agents({ all: true })).map(({ name }) => name);
    if (!names.includes(filter.agent))
      fail(`--agent: you may use no agent "${filter.agent}". Yours are: ${names.join(', ')}.`);
  }
  printList(
    threads,
    json,
    'There are no such threads.',
    ({ id, agent, phase, waitingOn, requests, requester, createdAt, goal }) => ({
      thread: id,
      agent: agent ?? '-',
      phase: waitingOn ? `waiting (${requests[0]?.unanswerable ? 'nobody can answer' : waitingOn.on})` : phase,
      from: oneLine(requester.id, 24),
      age: age(createdAt),
      goal: goal.slice(0, 500),
    }),
  );
}

export async function requests(options: ApiOptions & { limit: number }): Promise<void> {
  const open = await gather('requests', options.limit, (await connect(options)).requests);
  printList(
    open,
    options.json,
    'Nothing waits for your answer.',
    ({ id, kind, agent, requester, openedAt, title }) => ({
      request: id,
      kind,
      agent: agent ?? '-',
      from: oneLine(requester.id, 24),
      age: age(openedAt),
      title,
    }),
  );
}

export async function show(id: string, options: ApiOptions & { events?: boolean }): Promise<void> {
  const api = await connect(options);
  if (options.events) return printJson(await api.events(id));
  const thread = await api.thread(id);
  if (options.json) return printJson(thread);
  const timeline = (await api.events(id)).map(describeEvent).join('\n');
  console.log([describeOrigin(thread), timeline, describeState(thread)].join('\n\n'));
  if (!thread.result && (await api.agents()).some(({ name, retired }) => retired && name === thread.agent))
    console.log(`Its agent is retired, so nothing runs it. Bring the agent back, or: outerloop cancel ${thread.id}`);
}

export async function follow(id: string, options: ApiOptions & { after?: number }): Promise<void> {
  const api = await connect(options);
  for await (const event of api.stream(id, { after: options.after })) {
    console.log(options.json ? plain(event) : describeEvent(event));
  }
  const thread = await api.thread(id);
  if (!options.json) console.log(`\n${describeState(thread)}`);
  process.exitCode = exitCodeOf(thread);
}

/** The headings go to standard error, so that a pipe gets only what the model got. */
export async function context(id: string, options: ApiOptions & { at?: number }): Promise<void> {
  const seen = await (await connect(options)).context(id, { at: options.at });
  if (options.json) return printJson(seen);
  for (const part of ['prompt', 'context'] as const) {
    console.error(`── The ${part} that ${oneLine(seen.model)} saw for event ${seen.seq} ──`);
    console.log(process.stdout.isTTY ? plain(seen[part]) : seen[part]);
  }
}

export async function download(
  id: string,
  name: string,
  options: ApiOptions & { output?: string; force?: boolean },
): Promise<void> {
  const api = await connect(options);
  const { files } = await api.thread(id);
  const file = files.findLast((each) => each.name === name || each.hash === name);
  if (!file && !/^[\da-f]{32,}$/.test(name)) {
    fail(`The thread has no file "${name}". Its files are: ${files.map((each) => each.name).join(', ') || 'none'}.`);
  }
  const content = await api.file(id, file?.hash ?? name);
  // The name is its sender's, so it may not pick a folder, or the file that --force replaces.
  const path = options.output ?? basename(file?.name ?? name);
  if (!options.output && existsSync(path)) fail(`${path} exists. Name another place with --output.`);
  const { writeWhole } = await import('@outerloop/archive');
  await writeWhole(path, (out) => pipeline([content], out), { force: options.force });
  if (options.json) printJson({ path, bytes: content.length });
  else console.log(`Wrote ${oneLine(path)} (${content.length} bytes).`);
}
