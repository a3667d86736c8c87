import { stripVTControlCharacters } from 'node:util';
import { clip, type Json } from '@outerloop/sdk';
import { findStamp, type Stamp } from './stamps.ts';

export type Level = 'error' | 'warn' | 'info';

/** What a line says, once its format is peeled off. */
export interface Line {
  level: Level;
  /** False where the level is only guessed from the words. */
  stated: boolean;
  /** The line without its time and its bookkeeping fields. */
  message: string;
  stamp: Stamp | undefined;
  /** A stack frame, or the like: it belongs to the line before it, even where it has a time of its own. */
  continues: boolean;
  /** It names an exception. */
  throws: boolean;
  /** A stack that a JSON line holds. */
  stack?: string | undefined;
}

const ERROR = 'error|err|eror|fatal|crit|critical|severe|panic|emerg|emergency|alert|fail|ftl';
const WARN = 'warn|warning|wrn';
const LEVELS = `${ERROR}|${WARN}|info|information|inf|notice|debug|dbg|trace|verbose|log`;
const LEVEL_NAMED = new RegExp(
  `\\b(?:level|lvl|severity)"?[=:] ?"?(${LEVELS})\\b|[[<:|] ?(${LEVELS}) *[\\]>|]|^(${LEVELS})\\b`,
  'i',
);
const LEVEL_SHOUTED = new RegExp(`\\b(${LEVELS.toUpperCase()})\\b`);
const IS_ERROR = new RegExp(`^(?:${ERROR}|e|f|错误|严重)$`, 'i');
const IS_WARN = new RegExp(`^(?:${WARN}|w|警告)$`, 'i');
const THROWS = /\b(?:[A-Z]\w{0,60})?(?:Error|Exception)(?::|$)|^(?:panic|fatal error):|^Exception in /;
const TROUBLE =
  /(?<!\b(?:no|0|without) )\b(?:error|failed|failure|exception|refused|timed out|out of memory|segfault)\b(?![=:] ?(?:0|null|nil|false|none)\b)|错误|异常|失败|超时/i;
const FRAME = /^(?:\s+\S|at \S+ ?\(|Caused by: |Traceback \(|goroutine \d)/;
/** An HTTP status, after a request line or under a name. */
const STATUS =
  /(?<=HTTP\/[\d.]{1,3}\\?" |\b(?:status|status_?code|code)"?[=: ] ?"?|\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S{1,200} (?:-> )?)([45])\d\d\b/i;
/** What a container runtime puts between the time and the line. */
const CONTAINER_PREFIX = /^std(?:out|err) [FP] /;

/** `raw` holds one character for each byte of UTF-8, so that a stamp's index is a byte's. */
export function parseLine(raw: string): Line {
  const stamp = findStamp(raw);
  const whole = decode(raw);
  const brace = whole.endsWith('}') ? whole.indexOf('{"') : -1;
  const record = brace === 0 || (brace > 0 && /^\S+ (?:std\w+ [FP] )?$/.test(whole.slice(0, brace)));
  const fields = record ? parseObject(whole.slice(brace)) : undefined;
  if (fields) return { ...fromFields(fields), stamp };
  if (!stamp) return { ...fromText(whole), stamp };
  const before = decode(raw.slice(0, stamp.index)).replace(/(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? $/, '');
  const after = decode(raw.slice(stamp.index + stamp.length));
  const text = `${before}${after}`.replace(/\[\] ?|\b(?:time|ts|t)=(?:"")? /, '').replace(/^[:\s]\s*(?:[-|] )?/, '');
  const contained = CONTAINER_PREFIX.test(text);
  const line = fromText(
    text.replace(CONTAINER_PREFIX, ''),
    /^[IWEF]\d/.test(raw.slice(stamp.index)) && raw[stamp.index],
  );
  return {
    ...line,
    stamp,
    continues: contained ? line.continues : /^\s/.test(raw) && FRAME.test(whole) && stamp.index > 8,
  };
}

export const decode = (raw: string): string =>
  Buffer.from(raw, 'latin1')
    .toString()
    .replace(/^\ufeff/, '');

function parseObject(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function fromText(whole: string, stated?: string | false): Omit<Line, 'stamp'> {
  const text = stripVTControlCharacters(whole.slice(0, 1_000));
  const head = text.slice(0, 200);
  const [named, shouted] = [LEVEL_NAMED.exec(head), LEVEL_SHOUTED.exec(head)];
  const first = named && (!shouted || named.index <= shouted.index) ? named : shouted;
  const name = stated || first?.slice(1).find(Boolean) || /[[【](错误|严重|警告|信息)/.exec(head)?.[1];
  const throws = THROWS.test(text);
  const guessed = name ? levelNamed(name) : throws || (TROUBLE.test(text) && !/HTTP\/\d/.test(text)) ? 'error' : 'info';
  const level = STATUS.exec(text)?.[1] === '5' ? 'error' : guessed;
  return { level, stated: Boolean(name) || /HTTP\/\d/.test(text), message: text, throws, continues: FRAME.test(text) };
}

const levelNamed = (name: string): Level => (IS_ERROR.test(name) ? 'error' : IS_WARN.test(name) ? 'warn' : 'info');

/** The first of these fields that holds text or a number. "a.b" may be a key, or a path. */
function field(fields: Json, names: string): string | undefined {
  for (const name of names.split(' ')) {
    const value = fields[name] ?? name.split('.').reduce((inner, key) => inner?.[key], fields);
    if ((typeof value === 'string' && value) || typeof value === 'number') return String(value);
  }
}

function fromFields(fields: Json): Omit<Line, 'stamp'> {
  // Docker wraps each line that a container prints.
  if (typeof fields.log === 'string') return parseLine(Buffer.from(fields.log.trimEnd()).toString('latin1'));
  const said = field(fields, 'msg message @m @mt event text textPayload MESSAGE');
  const stack = field(
    fields,
    'stack err.stack error.stack error.stack_trace stack_trace stacktrace exc_info exception @x',
  );
  const error =
    field(fields, 'error err err.message error.message exception.message') ??
    stack?.split('\n').find((line) => THROWS.test(line));
  const route = /^\S*(?: \S*)?\/.*/.exec(field(fields, 'route path url req.url uri request')?.slice(0, 300) ?? '')?.[0];
  const status = field(fields, 'status statusCode status_code res.statusCode http.status_code');
  const extras = [error, route?.split('?')[0], status && `status=${status}`];
  const parts = [said, ...extras.filter((extra) => extra && !said?.includes(extra))];
  const level = field(fields, 'level severity lvl levelname log.level @l level_name');
  // Numbers are pino's and Bunyan's from 10 up, and syslog's below that.
  const number = Number(level);
  const rank = number >= 50 || number <= 3 ? 'error' : number === 40 || number === 4 ? 'warn' : 'info';
  const text = said || error || route ? parts.filter(Boolean).join(' ') : JSON.stringify(fields);
  const line = fromText(text.replace(/\s+/g, ' '), Number.isNaN(number) ? level?.match(/\p{L}+/u)?.[0] : rank);
  return { ...line, continues: false, stack };
}

/** A message's words, with `<*>` for each part that holds a digit. A failing status keeps its class. */
export function wordsOf(message: string): string[] {
  return message
    .replace(STATUS, (_, hundreds) => (hundreds === '4' ? '\ue004' : '\ue005'))
    .replace(/[\w.-]+/g, (token) => (/\d/.test(token) ? '<*>' : token))
    .replace(/<\*>(?:[:/,+]<\*>|[µμ]s\b)+/g, '<*>')
    .replace(/[\ue004\ue005]/, (mark) => (mark === '\ue004' ? '4xx' : '5xx'))
    .trim()
    .split(/\s+/, 40)
    .map((word) => clip(word, 120));
}
