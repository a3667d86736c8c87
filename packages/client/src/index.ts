import { follow, type StreamOptions } from './stream.ts';
import { type Call, type ClientOptions, transport } from './transport.ts';
import type * as Api from './types.ts';

export type { StreamOptions } from './stream.ts';
export { type ClientOptions, OuterloopError } from './transport.ts';
export type * from './types.ts';

const at = (kind: string, id: string, rest = '') => `/${kind}/${encodeURIComponent(id)}${rest}`;

const waiting = (body: unknown, { wait, signal }: Api.CallOptions = {}): Call => ({ body, query: { wait }, signal });

const keyed = (body: unknown, options: Api.KeyedOptions = {}): Call => ({
  ...waiting(body, options),
  key: options.idempotencyKey ?? crypto.getRandomValues(new Uint32Array(4)).join('-'),
});

const base64Of = (content: Api.NewFile['content']) =>
  typeof content === 'object' && 'base64' in content ? content.base64 : Buffer.from(content).toString('base64');

const encoded = (message: Api.NewMessage) => ({
  ...message,
  files: message.files?.map((file) => ({ ...file, content: base64Of(file.content) })),
});

/** A client for the HTTP API. A refused call rejects with an `OuterloopError`. */
export function createClient(options: ClientOptions = {}) {
  const send = transport(options);
  const get = async <T>(path: string, call?: Call) => (await (await send('GET', path, call)).json()) as T;
  const post = async <T = Api.Thread>(path: string, call?: Call) =>
    (await (await send('POST', path, call)).json()) as T;

  return {
    start: (thread: Api.NewThread, options?: Api.KeyedOptions) => post('/threads', keyed(encoded(thread), options)),
    thread: (id: string, options?: Api.CallOptions) => get<Api.Thread>(at('threads', id), waiting(undefined, options)),
    threads: (query?: Api.ThreadFilter) => get<{ threads: Api.Thread[] } & Api.PageEnd>('/threads', { query }),
    access: (id: string) => get<{ level: Api.Level }>(at('threads', id, '/access')),
    events: (id: string, query?: { after?: number }) => get<Api.ThreadEvent[]>(at('threads', id, '/events'), { query }),
    /** Yields each event once, in order, until the thread ends. */
    stream: (id: string, options?: StreamOptions) => follow(send, at('threads', id, '/stream'), options),
    message: (id: string, message: Api.NewMessage, options?: Api.KeyedOptions) =>
      post(at('threads', id, '/messages'), keyed(encoded(message), options)),
    pause: (id: string, reason?: string) => post(at('threads', id, '/pause'), { body: { reason } }),
    resume: (id: string, options?: Api.CallOptions) => post(at('threads', id, '/resume'), waiting(undefined, options)),
    cancel: (id: string, reason?: string, options?: Api.CallOptions) =>
      post(at('threads', id, '/cancel'), waiting({ reason }, options)),
    fork: (id: string, fork: Api.Fork = {}, options?: Api.KeyedOptions) =>
      post(at('threads', id, '/fork'), keyed(fork, options)),
    /** What the model saw for the decision at this event, or for the last one before it. */
    context: (id: string, query?: { at?: number | undefined }) =>
      get<Api.Context>(at('threads', id, '/context'), { query }),
    /** A file or a stored result that the thread holds. */
    file: async (id: string, hash: string) =>
      Buffer.from(await (await send('GET', at('threads', id, at('files', hash)))).arrayBuffer()),

    answer: (requestId: string, answer: Api.Answer, options?: Api.CallOptions) =>
      post(at('requests', requestId, '/answer'), waiting(answer, options)),
    request: (requestId: string) => get<Api.Request>(at('requests', requestId)),
    /** The open requests that wait for this person's answer. */
    requests: (query?: Api.Page) => get<{ requests: Api.Request[] } & Api.PageEnd>('/requests', { query }),

    /** The audit export's bytes, as they arrive. Reading rejects if it breaks off. For admins. */
    audit: async (query?: { format?: 'jsonl' | 'csv'; agent?: string; since?: Date | string; until?: Date | string }) =>
      (await send('GET', '/audit', { query })).body as ReadableStream<Uint8Array>,

    me: () => get<Api.Me>('/me'),
    /** `all`: also the retired agents that have no work left. */
    agents: (query?: { all?: boolean | undefined }) => get<Api.Agent[]>('/agents', { query }),
    /** `*` stands for all agents. */
    stopAgent: (name: string) => post<Api.Agent[]>(at('agents', name, '/stop')),
    resumeAgent: (name: string) => post<Api.Agent[]>(at('agents', name, '/resume')),
    retireAgent: (name: string) => post<Api.Agent[]>(at('agents', name, '/retire')),
    metrics: (agent: string, query?: { range?: Api.Range }) =>
      get<Api.AgentMetrics>(at('agents', agent, '/metrics'), { query }),
    attention: () => get<{ items: Api.Trouble[]; more: boolean }>('/attention'),
    /** A thread that is refused has an `error`, and keeps no other from being dealt with. */
    dealWith: (action: Api.Dealing, threads: string[]) =>
      post<Api.Dealt[]>('/attention', { body: { action, threads } }),
    memories: (query?: { agent?: string | undefined }) => get<Api.Memory[]>('/memories', { query }),
    forget: async (memoryId: string): Promise<void> => void (await send('DELETE', at('memories', memoryId))),

    /** Sessions are for a browser, which keeps their cookie. */
    sendSignInLink: async (email: string, next?: string): Promise<void> =>
      void (await send('POST', '/sign-in-links', { body: { email, next } })),
    signIn: async (body: { token: string } | { link: string }): Promise<void> =>
      void (await send('POST', '/session', { body })),
    signOut: async (): Promise<void> => void (await send('DELETE', '/session')),

    /** The built-in mailbox, which only `outerloop dev` has. */
    mails: (query?: { to?: string | undefined; after?: number | undefined }) =>
      get<Api.Mail[]>('/dev/mailbox', { query }),
    mail: (id: number) => get<Api.Mail & { text: string; html: string }>(`/dev/mailbox/${id}`),
    replyToMail: async (id: number, text: string): Promise<void> =>
      void (await send('POST', `/dev/mailbox/${id}/reply`, { body: { text } })),
  };
}

export type Client = ReturnType<typeof createClient>;
