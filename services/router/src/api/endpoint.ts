import { Refusal } from '@outerloop/core';
import { HttpError } from '@outerloop/service';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { check, keySchema, parseJson } from '../input.ts';
import type { Authenticate, Caller } from './callers.ts';
import type { ResponseName } from './responses.ts';

type ParamsOf<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamsOf<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export interface Call<Path = string, Query = unknown, Body = unknown> {
  caller: Caller;
  params: Record<ParamsOf<Path>, string>;
  query: Query;
  body: Body;
  /** The `Idempotency-Key`, where the endpoint is `keyed`. */
  key: string | undefined;
  request: FastifyRequest;
  reply: FastifyReply;
}

/** One call of the API. The same description validates its requests and goes into the OpenAPI document. */
export interface Endpoint<Path extends string = string, Query = unknown, Body = unknown> {
  name: string;
  method: 'GET' | 'POST' | 'DELETE';
  path: Path;
  summary: string;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  bodyLimit?: number;
  keyed?: boolean;
  /** Takes no token. */
  open?: boolean;
  /** Answers 201 when it has made something. */
  creates?: boolean;
  returns: ResponseName | 'bytes' | 'stream' | 'nothing';
  handle(call: Call<Path, Query, Body>): Promise<unknown>;
}

export const endpoint = <Path extends string, Query, Body>(described: Endpoint<Path, Query, Body>) =>
  described as unknown as Endpoint;

/** An endpoint that anyone may call, and which so has no caller. */
export const openEndpoint = <Path extends string, Query, Body>(
  described: Omit<Endpoint<Path, Query, Body>, 'handle'> & {
    handle(call: Omit<Call<Path, Query, Body>, 'caller'>): Promise<unknown>;
  },
) => endpoint({ ...described, open: true });

const WAIT = 'must be a number of seconds from 0 to 60';
export const waitQuery = z.strictObject({
  wait: z.coerce
    .number(WAIT)
    .min(0, WAIT)
    .max(60, WAIT)
    .optional()
    .describe('Holds the reply for up to this many seconds, until the thread waits or ends.'),
});

export const waitOf = ({ wait = 0 }: z.infer<typeof waitQuery>) => ({ waitMs: wait * 1_000 });

function keyOf({ headers }: FastifyRequest): string | undefined {
  const key = headers['idempotency-key'];
  if (key === undefined) return;
  const parsed = keySchema.safeParse(key);
  if (parsed.error) throw new Refusal('invalid', `Idempotency-Key: ${parsed.error.issues[0]?.message}.`);
  return parsed.data;
}

function objectIn({ body = {} }: FastifyRequest): unknown {
  if (typeof body === 'object' && body !== null && !Array.isArray(body)) return body;
  throw new Refusal('invalid', 'body: must be a JSON object.');
}

type Authenticated = FastifyRequest & { caller: Caller };

/** Serves endpoints to known callers. A stranger is turned away before their body is read. */
export function mount(http: FastifyInstance, authenticate: Authenticate, endpoints: Endpoint[]): void {
  http.decorateRequest('caller', null);
  http.removeAllContentTypeParsers();
  http.addContentTypeParser('application/json', { parseAs: 'string' }, (_, body, done) => {
    let parsed: unknown;
    try {
      parsed = body === '' ? undefined : parseJson(body as string);
    } catch (error) {
      return done(error as Error);
    }
    done(null, parsed);
  });
  http.addContentTypeParser('*', ({ headers }, _, done) =>
    done(headers['content-length'] === '0' ? null : new HttpError(415, 'Content-Type: must be application/json.')),
  );
  const identify = async (request: FastifyRequest, reply: FastifyReply) => {
    const caller = await authenticate(request);
    (request as Authenticated).caller = caller;
    if (caller.channel === 'console') reply.header('cache-control', 'no-store');
  };

  for (const { method, path, bodyLimit, query, body, keyed, open, returns, handle } of endpoints) {
    const onRequest = open ? [] : identify;
    const handler = (request: FastifyRequest, reply: FastifyReply) =>
      handle({
        caller: (request as Authenticated).caller,
        params: request.params as never,
        query: query && check(query, request.query),
        body: body && check(body, objectIn(request)),
        key: keyed ? keyOf(request) : undefined,
        request,
        reply,
      });
    http.route({ method, url: path, bodyLimit, exposeHeadRoute: returns !== 'stream', onRequest, handler });
  }
}
