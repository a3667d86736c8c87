import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import type { Answer, NewFile, NewMessage } from '@outerloop/client';
import { type ApiOptions, connect } from '../api.ts';
import { fail, oneLine } from '../output.ts';
import { printState, report, untilAtRest, type WaitOptions } from './progress.ts';

interface MessageOptions extends WaitOptions {
  file?: string[];
  data?: unknown;
  key?: string;
}

/** The API's limit. Checking it here saves reading and sending what would be refused. */
const MOST_FILE_BYTES = 64 * 1_048_576;

const read = (option: string, path: string): Promise<Buffer> =>
  readFile(path).catch((error) => fail(`${option}: cannot read ${path} (${error.message}).`));

async function attach(paths: string[]): Promise<NewFile[]> {
  const { default: mime } = await import('mime');
  const files: NewFile[] = [];
  let bytes = 0;
  for (const path of paths) {
    bytes += (await stat(path).catch(() => undefined))?.size ?? 0;
    if (bytes > MOST_FILE_BYTES) fail(`--file: with ${path}, the files pass the limit of ${MOST_FILE_BYTES} bytes.`);
    files.push({ name: basename(path), type: mime.getType(path) ?? undefined, content: await read('--file', path) });
  }
  return files;
}

async function messageOf(words: string[], { file, data }: MessageOptions): Promise<NewMessage> {
  const said = words.join(' ');
  return { text: said === '-' ? await readText(process.stdin) : said, data, files: file && (await attach(file)) };
}

export async function send(words: string[], options: MessageOptions & { agent?: string; requestedBy?: string }) {
  const api = await connect(options);
  const { agent, requestedBy, key } = options;
  const thread = await api.start({ ...(await messageOf(words, options)), agent, requestedBy }, { idempotencyKey: key });
  await report(api, thread, 0, options);
}

export async function message(id: string, words: string[], options: MessageOptions): Promise<void> {
  const api = await connect(options);
  const { seq } = await api.thread(id);
  const thread = await api.message(id, await messageOf(words, options), { idempotencyKey: options.key });
  await report(api, thread, seq, options);
}

export async function answer(
  id: string,
  words: string[],
  options: WaitOptions & Pick<Answer, 'comment' | 'input'>,
): Promise<void> {
  const api = await connect(options);
  const [threadId = ''] = id.split('-');
  const { seq, requests } = await api.thread(threadId);
  // A thread's open request may have been replaced since its reader saw it, so a yes has to name the request.
  if (id === threadId) {
    const open = requests.map((request) => `Its open request is ${request.id}: ${request.title}`);
    fail(`That is a thread, and an answer needs a request. ${open[0] ?? 'It has none open.'}`);
  }
  if (options.input !== undefined && options.input?.constructor !== Object) fail('--input: must be a JSON object.');
  const said = words.join(' ');
  const request = await api.request(id);
  // As in a mail, an edit names only the arguments that change.
  const input = options.input && { ...request.input, ...options.input };
  const given = request.kind === 'question' ? { text: said } : { decision: said.toLowerCase() as Answer['decision'] };
  const answered = await api.answer(id, { ...given, comment: options.comment, input }).catch(async (error) => {
    if (error.status !== 400 || !error.message.startsWith('decision:')) throw error;
    const { DECISIONS } = await import('@outerloop/core');
    const takes = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(DECISIONS[request.kind]);
    return fail(`This request takes ${takes}, not "${oneLine(said, 40)}". A reason goes in -m.`);
  });
  await report(api, answered, seq, options);
}

export async function fork(id: string, options: WaitOptions & { at?: number; prompt?: string; model?: string }) {
  const api = await connect(options);
  const prompt = options.prompt && String(await read('--prompt', options.prompt));
  await report(api, await api.fork(id, { at: options.at, prompt, model: options.model }), options.at ?? 0, options);
}

export async function pause(id: string, options: ApiOptions & { reason?: string }): Promise<void> {
  const thread = await (await connect(options)).pause(id, options.reason);
  if (!options.json) console.log(`Paused. "outerloop resume ${thread.id}" lets it go on.`);
  printState(thread, options);
}

export async function resume(id: string, options: WaitOptions): Promise<void> {
  const api = await connect(options);
  const { seq } = await api.thread(id);
  await report(api, await api.resume(id), seq, options);
}

export async function cancel(id: string, options: ApiOptions & { reason?: string }): Promise<void> {
  const api = await connect(options);
  const thread = await untilAtRest(api, await api.cancel(id, options.reason), Date.now() + 10_000);
  printState(thread, options);
  if (thread.phase === 'cancelled') return;
  console.error('The cancel is stored. The thread ends once the outcome of its effect is known.');
  process.exitCode = 3;
}
