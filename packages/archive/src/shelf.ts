import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { messageOf, Refusal } from '@outerloop/core';
import type { ArchiveSettings } from '@outerloop/sdk';
import { AwsClient } from 'aws4fetch';
import pLimit from 'p-limit';

/** Named bytes. Names are ours: lower-case letters, digits, `-`, `.` and `/`. */
export interface Shelf {
  /** Its address, for messages. */
  place: string;
  /** How long one sight of it may be trusted. A folder that is not mounted looks just like an empty one. */
  steadyMs: number;
  get(name: string): Promise<Buffer | undefined>;
  /** Resolves once the bytes are safe, and whole. */
  put(name: string, content: Uint8Array): Promise<void>;
  /** Gives `work` a shelf whose puts are safe only once this resolves, which costs less for many. */
  together<T>(work: (shelf: Shelf) => Promise<T>): Promise<T>;
  delete(name: string): Promise<void>;
  /** The names under a folder, at any depth. Not every S3 server lists them in order. */
  list(folder: string): AsyncIterable<string>;
}

export const isShelfName = (name: string): boolean => /^[a-z0-9][a-z0-9.-]*(\/[a-z0-9][a-z0-9.-]*)*$/.test(name);

export const openShelf = (settings: ArchiveSettings, env: NodeJS.ProcessEnv): Shelf =>
  settings.to.startsWith('s3://') ? bucketShelf(settings, env) : folderShelf(resolve(settings.to));

export function unreachable(cause: unknown): never {
  throw new Refusal('unavailable', `The archive is not available: ${messageOf(cause)}`, { cause });
}

async function syncFolders(paths: Iterable<string>): Promise<void> {
  for (const path of paths) {
    const folder = await open(path);
    await folder.sync().finally(() => folder.close());
  }
}

/** Writes a file whole or not at all, and gives the folders that must be synced before it is safe. */
async function writeWhole(path: string, content: Uint8Array): Promise<string[]> {
  const folders = [dirname(path)];
  const temporary = join(dirname(path), `.${randomUUID()}`);
  const write = () => writeFile(temporary, content, { flush: true });
  await write().catch(async (error) => {
    if (error.code !== 'ENOENT') throw error;
    const made = (await mkdir(dirname(path), { recursive: true, mode: 0o700 })) ?? path;
    for (let folder = dirname(path); folder.startsWith(made); folder = dirname(folder)) folders.push(dirname(folder));
    await write();
  });
  await rename(temporary, path);
  return folders;
}

function folderShelf(root: string, makeSafe = syncFolders): Shelf {
  const unlessMissing = (error: NodeJS.ErrnoException) => (error.code === 'ENOENT' ? undefined : unreachable(error));
  async function* list(folder: string): AsyncGenerator<string> {
    const entries = (await readdir(join(root, folder), { withFileTypes: true }).catch(unlessMissing)) ?? [];
    for (const entry of entries.filter(({ name }) => isShelfName(name))) {
      if (entry.isDirectory()) yield* list(`${folder}/${entry.name}`);
      else yield `${folder}/${entry.name}`;
    }
  }
  return {
    place: root,
    steadyMs: 0,
    get: (name) => readFile(join(root, name)).catch(unlessMissing),
    put: (name, content) => writeWhole(join(root, name), content).then(makeSafe).catch(unreachable),
    async together(work) {
      const changed = new Set<string>();
      const result = await work(
        folderShelf(root, async (folders) => {
          for (const folder of folders) changed.add(folder);
        }),
      );
      await pLimit(8)
        .map(changed, (folder) => makeSafe([folder]))
        .catch(unreachable);
      return result;
    },
    delete: (name) => rm(join(root, name), { force: true }).catch(unreachable),
    list,
  };
}

function bucketShelf(settings: ArchiveSettings, env: NodeJS.ProcessEnv): Shelf {
  const { accessKeyId = env.AWS_ACCESS_KEY_ID, secretAccessKey = env.AWS_SECRET_ACCESS_KEY } = settings;
  const {
    region = env.AWS_REGION ?? 'us-east-1',
    endpoint = env.AWS_ENDPOINT_URL ?? `https://s3.${region}.amazonaws.com`,
  } = settings;
  if (!accessKeyId || !secretAccessKey)
    throw new Refusal('invalid', 'archive: S3 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.');
  const [, bucket, path = ''] = /^s3:\/\/([\w.-]+)(?:\/([\w./-]*))?$/.exec(settings.to) ?? [];
  if (!bucket) throw new Refusal('invalid', 'archive.to: must be s3://bucket/prefix, in letters, digits and "._-/".');
  const prefix = path === '' ? '' : path.replace(/\/*$/, '/');
  const client = new AwsClient({
    accessKeyId,
    secretAccessKey,
    sessionToken: env.AWS_SESSION_TOKEN,
    region,
    service: 's3',
    retries: 3,
  });

  async function call(method: string, rest: string, body?: Uint8Array): Promise<Buffer | undefined> {
    const url = `${endpoint.replace(/\/+$/, '')}/${bucket}${rest}`;
    const response = await client
      .fetch(url, { method, body, signal: AbortSignal.timeout(60_000) })
      .catch((error) => unreachable(error.cause ?? error));
    const content = Buffer.from(await response.arrayBuffer().catch(unreachable));
    if (response.ok) return content;
    const code = /<Code>(\w+)/.exec(content.toString())?.[1];
    // A missing bucket is a 404 too, and must not pass for a missing thread.
    if (code !== 'NoSuchKey') unreachable(`${response.status} ${code ?? response.statusText}`);
  }
  return {
    place: settings.to,
    steadyMs: 60_000,
    get: (name) => call('GET', `/${prefix}${name}`),
    put: async (name, content) => void (await call('PUT', `/${prefix}${name}`, content)),
    together(work) {
      return work(this);
    },
    delete: async (name) => void (await call('DELETE', `/${prefix}${name}`)),
    async *list(folder) {
      const query = new URLSearchParams({ 'list-type': '2', prefix: `${prefix}${folder}/` });
      for (;;) {
        const page = String(await call('GET', `?${query}`));
        const keys = [...page.matchAll(/<Key>([^<]+)<\/Key>/g)].map(([, key = '']) => key);
        for (const key of keys) if (isShelfName(key.slice(prefix.length))) yield key.slice(prefix.length);
        const next = /<NextContinuationToken>([^<]+)/.exec(page)?.[1];
        if (!next) return;
        query.set('continuation-token', next);
      }
    },
  };
}
