import { sha256 } from '@outerloop/event-store';
import { adfToText } from '@outerloop/integrations';
import { z } from 'zod';
import { check } from '../../input.ts';
import { hubSignature, objectIn, paragraphs, type Sender } from './sender.ts';

/** Ends each result. A webhook need not carry a comment's properties, so the mark is in the text. */
export const signOff = (threadId: string) => `(Outerloop thread ${threadId})`;
const SIGNED_OFF = /\(Outerloop thread [\da-f]{24}\)/;

const eventSchema = z.object({ webhookEvent: z.string() });

export const jira: Sender = {
  verify: hubSignature('X-Hub-Signature'),
  read({ headers, body: raw }) {
    const payload = objectIn(raw);
    const { webhookEvent: type } = check(eventSchema, payload);
    const { issue, user } = payload;
    const { summary: title, description, reporter, labels } = issue?.fields ?? {};
    const comment = payload.comment && adfToText(payload.comment.body);
    const isOurs = comment ? SIGNED_OFF.test(comment) : labels?.some((label: string) => label.startsWith('outerloop-'));
    if (isOurs) return [];

    const key = headers['x-atlassian-webhook-identifier'] ?? sha256(raw);
    const author = payload.comment?.author ?? user;
    const customer = [author, reporter].find((person) => person?.accountType === 'customer');
    const common = { key, types: [type, type.replace(/^jira:/, '')], payload };
    const people = { by: author?.emailAddress ?? author?.accountId, outsider: customer?.accountId };
    if (!issue?.key) return [{ ...common, ...people, text: `Jira reported ${type}.`, data: undefined }];
    const body = adfToText(description);
    const url = URL.canParse(issue.self) ? new URL(`/browse/${issue.key}`, issue.self).href : undefined;
    const ticket = { tracker: 'jira', id: issue.key, title, body, reporter: reporter?.displayName, url };
    const text = paragraphs(comment, `Issue ${issue.key}: ${title}`, body);
    return [{ ...common, ...people, text, data: { ticket, comment }, issue: { id: issue.key } }];
  },
};
