import { clip, describeIssues, type Json, messageOf, Refusal } from '@outerloop/core';
import type { NewThread } from '@outerloop/runtime';
import { HttpError } from '@outerloop/service';
import { z } from 'zod';

const MIB = 1_048_576;

export const LIMITS = {
  textCharacters: 200_000,
  dataBytes: MIB,
  depth: 64,
  files: 2_000,
  fileBytes: 64 * MIB,
  /** The files in base64, with room for the rest. */
  bodyBytes: 90 * MIB,
  webhookBytes: 25 * MIB,
  keyCharacters: 255,
};

/** Every JSON body is parsed here. Its length is bounded, but many small values cost far more than one long string. */
export function parseJson(body: string, mostStructure = 2 * MIB): Json {
  if (body.length > mostStructure && structureExceeds(body, mostStructure)) {
    throw new HttpError(413, `body: too many values. "data" holds at most ${LIMITS.dataBytes} bytes; send a file.`);
  }
  try {
    // Trimming drops the byte order mark that Windows tools write.
    return JSON.parse(body.trimStart());
  } catch (error) {
    throw new Refusal('invalid', `body: not valid JSON (${messageOf(error)}).`);
  }
}

/** True if more than `most` characters lie outside strings. */
function structureExceeds(json: string, most: number): boolean {
  let outside = 0;
  for (let from = 0; outside <= most; ) {
    let at = json.indexOf('"', from);
    if (at < 0) return outside + json.length - from > most;
    outside += at - from + 2;
    do at = json.indexOf('"', at + 1);
    while (at > 0 && isEscaped(json, at));
    if (at < 0) break;
    from = at + 1;
  }
  return outside > most;
}

function isEscaped(json: string, at: number): boolean {
  let slashes = 0;
  while (json[at - slashes - 1] === '\\') slashes++;
  return slashes % 2 === 1;
}

const isDeeper = (value: unknown, depth: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (depth === 0 || Object.values(value).some((inner) => isDeeper(inner, depth - 1)));

/** Refuses a value that is too deep or too large for the log. */
export function checkData(field: string, value: unknown): void {
  if (value === undefined) return;
  if (isDeeper(value, LIMITS.depth)) {
    throw new Refusal('invalid', `${field}: nested deeper than the limit of ${LIMITS.depth} levels.`);
  }
  if (Buffer.byteLength(JSON.stringify(value)) > LIMITS.dataBytes) {
    throw new HttpError(413, `${field}: larger than the limit of ${LIMITS.dataBytes} bytes. Send it as a file.`);
  }
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a JSON object',
  record: 'a JSON object',
};
const UNITS: Record<string, string> = { string: 'characters', array: 'items' };

/** Says what a field takes, where its schema has no words of its own. */
const inPlainWords: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is required' : `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be ${issue.values.length > 1 ? 'one of ' : ''}${issue.values.join(', ')}`;
    case 'too_big':
      return UNITS[issue.origin]
        ? `longer than the limit of ${issue.maximum} ${UNITS[issue.origin]}`
        : `must be at most ${issue.maximum}`;
    case 'too_small':
      return UNITS[issue.origin] && issue.minimum === 1 ? 'is empty' : `must be at least ${issue.minimum}`;
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodObject).shape).join(', ');
      return `${clip(issue.keys.map((key) => `"${key}"`).join(', '), 200)}: no such field. The fields are: ${known}.`;
    }
  }
};

/** Why a value does not fit. Options slow a parse down, so only what has failed is parsed with them. */
export const faultsIn = (schema: z.ZodType, value: unknown): string =>
  describeIssues(schema.safeParse(value, { error: inPlainWords }).error ?? { issues: [] });

/** Checks what a caller sent. */
export function check<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Refusal('invalid', faultsIn(schema, value));
}

/** Clients in other languages write null for what they leave out. */
export const optional = <T extends z.ZodType>(schema: T) => schema.nullish();

const file = z.strictObject({
  name: z.string().min(1).max(255),
  type: optional(z.string().max(255)),
  content: z.string().meta({ contentEncoding: 'base64' }),
});

export const messageSchema = z.strictObject({
  text: z.string().regex(/\S/, 'is empty').describe(`At most ${LIMITS.textCharacters} characters.`),
  data: z.unknown().optional().describe(`Any JSON, up to ${LIMITS.dataBytes} bytes and ${LIMITS.depth} levels.`),
  files: optional(z.array(file).max(LIMITS.files, `more than the limit of ${LIMITS.files} files`)),
});

export const startSchema = messageSchema.extend({
  agent: optional(z.string().max(64)).describe('Left out, the router picks one.'),
  requestedBy: optional(z.string().min(1).max(320)).describe('Whom the caller acts for. That person cannot approve.'),
  callback: optional(z.string().max(2_000)).describe('An address that the config allows, to which the result is sent.'),
});

export const keySchema = z
  .string()
  .min(1, 'is empty')
  .max(LIMITS.keyCharacters, `longer than the limit of ${LIMITS.keyCharacters} characters`);

/** Checks a message against the limits, and decodes its files. */
export function readMessage({ text, data, files }: z.infer<typeof messageSchema>) {
  if (text.length > LIMITS.textCharacters) {
    throw new HttpError(413, `text: longer than the limit of ${LIMITS.textCharacters} characters. Send it as a file.`);
  }
  checkData('data', data);
  return { text, data: data ?? undefined, files: files ? decodeFiles(files) : undefined };
}

function decodeFiles(files: z.infer<typeof file>[]) {
  const bytes = files.reduce((sum, { content }) => sum + Buffer.byteLength(content, 'base64'), 0);
  if (bytes > LIMITS.fileBytes) {
    throw new HttpError(413, `files: together larger than the limit of ${LIMITS.fileBytes} bytes.`);
  }
  return files.map(({ name, type, content }, index) => {
    // Node's decoder skips what it cannot read, which would store a damaged file.
    if (/[^A-Za-z0-9+/=\r\n]|=[A-Za-z0-9+/]/.test(content)) {
      throw new Refusal('invalid', `files.${index}.content: must be base64.`);
    }
    return { name, type: type ?? undefined, content: Buffer.from(content, 'base64') };
  });
}

const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(?:-|$)/;

/** A W3C `traceparent`. As that standard asks, a malformed one starts a new trace. */
export function traceOf(traceparent: unknown): NewThread['trace'] {
  const match = typeof traceparent === 'string' ? TRACEPARENT.exec(traceparent) : null;
  const [, traceId, parentSpanId, flags = ''] = match ?? [];
  return traceId ? { traceId, parentSpanId, unsampled: (Number.parseInt(flags, 16) & 1) === 0 } : undefined;
}
