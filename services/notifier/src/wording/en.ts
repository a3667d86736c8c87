import type { EndPhase, Outcome, Request, RequestKind, Vote } from '@outerloop/core';

export const en = {
  subject: { approval: 'Approval needed', question: 'Question', outcome_unknown: 'Please check' } as Record<
    RequestKind,
    string
  >,
  headline: (label: string, title: string) => `${label}: ${title}`,
  /** These word the sentences of core's `SAY`, `LABEL` and `BARRED`. Any other text is kept as it is. */
  system: (text: string) => text,
  label: (text: string) => text,
  barred: (text: string) => text,
  urgent: 'Urgent',
  reminder: 'Reminder',
  and: ' and ',

  willRun: (tool: string) => `What will run (${tool})`,
  wasStarted: (tool: string) => `What was started (${tool})`,
  noArguments: 'no arguments',
  pinned: 'Fixed to',
  overrides: 'This overrides a rule',
  why: 'Why you are asked',
  escalated: 'It has come to you because nobody else has answered.',
  askedBy: 'Asked by',
  onBehalf: (who: string, named: string) => `${who}, for ${named}`,
  outsider: (address: string) => `${address} (an outsider)`,
  goal: 'Their request',
  evidence: 'Evidence',
  found: (tool: string) => `Evidence from ${tool}`,
  modelSays: 'The model’s own words (not checked)',
  question: 'The question',
  modelAsks: 'The model wrote this question. An answer approves nothing.',
  choices: 'Choices',
  quorum: (people: number) => `${people} different people must approve. One rejection ends it.`,
  silence: 'If nobody answers',
  escalates: (time: string, role: string) => `At ${time} it also goes to the role "${role}".`,
  expires: (time: string) => `It expires at ${time}, which is a no.`,
  waits: 'Nothing runs. It stays open.',
  openRequest: 'Open the request',
  openThread: 'Open the thread',

  how: {
    approval: 'Reply "approve" or "reject". After a rejection you can give a reason.',
    override: 'Reply "approve. Reason: …" with your reason, or "reject".',
    question: 'Reply with your answer.',
    choice: 'Reply with the number of a choice, or in your own words.',
    outcome_unknown: 'Reply "happened", "retry" (it runs again) or "abandon" (go on without knowing).',
  },
  withCode: (code: string) => `Put the code ${code} in your reply.`,
  tooLong: 'This is too long to show here in full. Answer it at the link.',
  buttons: {
    approve: 'Approve',
    reject: 'Reject',
    happened: 'It happened',
    retry: 'Run it again',
    abandon: 'Abandon',
  },
  reason: 'Reason',

  receipt: {
    approve: 'Your approval is recorded.',
    reject: 'Your rejection is recorded. It will not run.',
    edit: 'Your edit is recorded. The new arguments are checked afresh.',
    answer: 'Your answer is recorded.',
    happened: 'Recorded: it happened.',
    retry: 'Recorded: it is to run again.',
    abandon: 'Recorded: the work goes on without knowing.',
  } as Record<Vote['decision'], string>,
  stillNeeds: (more: number) => `It needs ${more} more.`,
  status: {
    open: () => 'Open',
    approved: (who) => `Approved by ${who}`,
    rejected: (who) => `Rejected by ${who}`,
    answered: (who) => `Answered by ${who}`,
    edited: (who) => `Edited by ${who}, and replaced`,
    expired: () => 'Expired with no answer',
    withdrawn: () => 'Withdrawn',
  } as Record<Request['status'], (who: string) => string>,
  nothingToDo: 'There is nothing more for you to do.',
  late: (status: string) => `${status}. It was already settled, so your answer changed nothing.`,

  notDecided: 'Nothing was decided',
  unclear: {
    unclear:
      'Your reply was not a plain answer, so it decided nothing: a condition, a question or a change never does. ' +
      'The request is still open.',
    forward: 'A forward, or a mail addressed to someone else, decides nothing. The request is still open.',
    several: 'Your reply named more than one request, so it decided nothing. Answer each by itself.',
    needs_reason: 'An override needs a reason, so your reply decided nothing. The request is still open.',
    invalid: 'Your answer could not be used. The request is still open.',
    forbidden: 'You may not answer this request, so your reply decided nothing.',
    not_yours: 'You replied to someone else’s copy of this request, which gives you no vote.',
  },
  stranger: 'You are not one of the people who may answer here, so nothing was decided.',
  noCode: 'Your message named no open request, so it decided nothing. Answer the request itself, and keep its code.',
  notStarted: 'Your message started nothing',
  tooMany: (limit: number) => `The limit of ${limit} messages an hour has been reached. Try again later.`,

  confirm: 'Please confirm',
  unproven: (said: string | undefined) =>
    `We got a reply to your copy of this request${said ? ` that says "${said}"` : ''}, and we could not prove that you sent it. ` +
    'Nothing was decided. Your answer to this mail counts. Do not forward it.',
  unprovenWork:
    'This came in your name, and we could not prove that you sent it. Nothing has started. ' +
    'If it is not yours, ignore this mail. Do not forward it.',
  howToStart: 'Reply "yes" to go ahead.',

  ended: { done: 'Done', failed: 'Failed', cancelled: 'Cancelled' } as Record<EndPhase, string>,
  refused: 'Not done',
  finished: 'Finished',
  result: 'Result',
  modelSummary: 'The model’s summary',
  effects: 'What ran, by the log',
  noEffects: 'Nothing was changed.',
  outcome: {
    pending: 'pending',
    succeeded: 'succeeded',
    failed: 'failed',
    denied: 'denied',
    rejected: 'not approved',
    unknown: 'outcome unknown',
  } as Record<Outcome, string>,
  cause: 'Cause',
  sorry: 'We are sorry: we could not deal with your message here.',

  stuck: 'Nobody can answer',
  stuckWhy: (who: string, needed: number, able: number) =>
    `This request needs ${needed} of ${who}, and ${able} can answer. It stays open. ` +
    'Whoever asked for the work cannot approve it. Give the role to someone in the config.',
  role: (role: string) => `the role "${role}"`,
  undelivered: 'A request did not arrive',
  undeliveredTo: (who: string, channel: string) => `It could not be delivered to ${who} by ${channel}. It stays open.`,
  stillTried: 'The cause may pass, so it is still being tried.',

  digest: (entries: number) => `${entries} more from Outerloop`,
  digestWhy: 'So much has come at once that the rest is listed here. A reply to this message decides nothing.',
  openConsole: 'Open Outerloop',
  answerAt: 'To answer, write to',
};

export type Wording = typeof en;
