import type { OpenRequest } from '@outerloop/client';
import { t } from './index.ts';

type Words = Pick<OpenRequest, 'kind' | 'title'> &
  Partial<Pick<OpenRequest, 'cause' | 'reason' | 'evidence' | 'choices'>>;

/** A request in the reader's language. A tool's title, and an agent's question and choices, stay as they were written. */
export function worded<T extends Words>(request: T): T {
  const { kind, cause, title, reason, evidence, choices } = request;
  const { system, label } = t.server;
  const explained = { ...request, reason: reason && system(reason) };
  if (kind === 'approval' || cause === 'agent') return explained;
  return {
    ...explained,
    title: system(title),
    evidence: evidence && system(evidence),
    choices: choices?.map((choice) => ({ ...choice, label: label(choice.label) })),
  };
}
