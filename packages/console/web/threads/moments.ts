import type { ThreadEvent } from '@outerloop/client';
import {
  ArrowRightLeft,
  Ban,
  Bell,
  BellOff,
  Check,
  CircleHelp,
  Clock,
  Flag,
  GitFork,
  type LucideIcon,
  MessageSquare,
  Pause,
  Pencil,
  Play,
  Route,
  ShieldCheck,
  Sparkles,
  TriangleAlert,
  Wrench,
  X,
} from 'lucide-react';
import { dateTime, joined, nameOf } from '../words/format.ts';
import { t } from '../words/index.ts';
import { worded } from '../words/requests.ts';

/** An event as the timeline tells it. */
export interface Moment {
  icon: LucideIcon;
  color: string;
  /** Whom or what its heading names. */
  name?: string | undefined;
  note?: string | undefined;
  text?: string | undefined;
  value?: unknown;
  link?: { label: string; thread: string };
}

export type Verdict = keyof typeof t.thread.gate;

/** The tool of each action, and the gate's first verdict on it. */
export function actionsIn(events: ThreadEvent[]): Map<string, { tool: string; verdict?: Verdict | undefined }> {
  const verdicts: Record<string, Verdict> = {
    action_denied: 'denied',
    approval_requested: 'asked',
    action_started: 'allowed',
    tool_result: 'allowed',
    tool_error: 'allowed',
    hand_off_started: 'allowed',
  };
  const actions: ReturnType<typeof actionsIn> = new Map();
  for (const event of events) {
    if (event.type === 'agent_selected_action') actions.set(event.actionId, { tool: event.intent });
    const action = 'actionId' in event && actions.get(event.actionId ?? '');
    if (action) action.verdict ??= verdicts[event.type];
  }
  return actions;
}

function asked(request: Parameters<typeof worded>[0]): string {
  const { title, reason } = worded(request);
  return joined(title, reason);
}

export function momentOf(event: ThreadEvent, tool: string | undefined): Moment {
  const actor = nameOf(event.actor);
  const via = 'proof' in event ? joined(event.channel, event.proof) : undefined;
  switch (event.type) {
    case 'user_message':
      return {
        icon: MessageSquare,
        color: 'gray',
        name: actor,
        note: event.source?.kind,
        text: event.text,
        value: event.data,
      };
    case 'routed':
      return { icon: Route, color: 'gray', name: event.agent, note: t.thread.by[event.by], text: event.why };
    case 'agent_selected_action': {
      const value = event.intent === 'done' ? undefined : event.input;
      return {
        icon: Sparkles,
        color: 'violet',
        name: event.intent,
        note: event.model?.name ?? t.thread.by[event.by],
        text: event.reason,
        value,
      };
    }
    case 'decision_discarded':
      return { icon: Ban, color: 'gray', note: event.cause, text: event.reason };
    case 'action_denied':
      return { icon: Ban, color: 'red', name: tool, note: event.cause, text: event.reason };
    case 'approval_requested':
      return {
        icon: ShieldCheck,
        color: 'orange',
        name: event.role ?? event.person,
        text: asked({ ...event, kind: 'approval' }),
        value: event.pinned,
      };
    case 'question_asked':
      return {
        icon: CircleHelp,
        color: 'orange',
        name: event.role ?? event.person,
        text: asked({ ...event, kind: 'question' }),
      };
    case 'outcome_unknown':
      return { icon: TriangleAlert, color: 'red', name: tool, text: t.server.system(event.reason ?? '') };
    case 'human_approved':
      return { icon: Check, color: 'teal', name: event.person, note: via, text: event.comment };
    case 'human_rejected':
      return { icon: X, color: 'red', name: event.person, note: via, text: event.comment };
    case 'action_edited':
      return { icon: Pencil, color: 'blue', name: event.person, note: via, text: event.comment, value: event.input };
    case 'human_responded':
      return {
        icon: MessageSquare,
        color: 'blue',
        name: event.person,
        note: via,
        text: joined(event.decision && t.request[event.decision], event.text),
      };
    case 'request_escalated':
      return { icon: Bell, color: 'orange', name: event.role, text: event.reason };
    case 'action_started':
      return {
        icon: Play,
        color: 'blue',
        name: tool,
        note: event.attempt > 1 ? `#${event.attempt}` : undefined,
        text: event.title,
        value: event.input,
      };
    case 'action_pending':
      return { icon: Clock, color: 'blue', name: tool };
    case 'tool_result':
      return { icon: Wrench, color: 'blue', name: tool, note: event.via, value: event.result ?? event.stored?.preview };
    case 'tool_error':
      return { icon: Wrench, color: 'red', name: tool, text: event.error };
    case 'wait_started':
      return { icon: Clock, color: 'orange', text: joined(event.callback, dateTime(event.until)) };
    case 'callback_received':
      return { icon: Bell, color: 'blue', name: event.name, value: event.data };
    case 'hand_off_started':
      return {
        icon: ArrowRightLeft,
        color: 'violet',
        name: event.agent,
        link: { label: t.thread.openChild, thread: event.child },
      };
    case 'thread_held':
      if (event.on === 'agent')
        return {
          icon: Pause,
          color: 'orange',
          note: t.waits.agent,
          link: { label: t.thread.openChild, thread: event.reason },
        };
      return { icon: Pause, color: 'orange', note: t.waits[event.on], text: event.reason };
    case 'thread_paused':
    case 'cancel_requested':
      return { icon: Pause, color: 'orange', name: actor, text: event.reason };
    case 'thread_resumed':
      return { icon: Play, color: 'gray', name: actor };
    case 'thread_forked':
      return {
        icon: GitFork,
        color: 'violet',
        name: actor,
        note: event.model,
        link: { label: t.thread.openOriginal, thread: event.from },
      };
    case 'thread_completed':
      return { icon: Flag, color: 'teal', text: event.result.summary };
    case 'thread_failed':
      return {
        icon: Flag,
        color: 'red',
        note: t.failures[event.kind],
        text: event.result.summary,
        value: event.evidence,
      };
    case 'thread_cancelled':
      return { icon: Flag, color: 'gray', text: event.result.summary };
    case 'notification_sent':
      return { icon: Bell, color: 'gray', name: event.to ?? event.channel, note: event.channel };
    case 'notification_failed':
      return { icon: BellOff, color: 'red', name: event.to ?? event.channel, note: event.channel, text: event.reason };
    case 'attention_dismissed':
      return { icon: Check, color: 'gray', name: actor };
    case 'reply_noted':
      return {
        icon: MessageSquare,
        color: 'gray',
        name: event.person,
        note: joined(event.channel, event.cause),
        text: event.text,
      };
    default:
      return { icon: Clock, color: 'gray' };
  }
}

/** An event that a later version has added is shown by its type. */
export const headingOf = ({ type }: ThreadEvent, name = ''): string =>
  (t.events as Record<string, (name: string) => string>)[type]?.(name) ?? type;
