import { expect, test } from 'vitest';
import { callbackUrl } from '../packages/runtime/src/callbacks.ts';
import { echoAgent, startRouter } from './support/router.ts';
import { SECRET, useRedis } from './support/system.ts';

const redis = useRedis();

test('a callback address outlives a new secret while the old one is listed, and no longer', async () => {
  const playbook = ({ actions: [waited] }) =>
    waited
      ? { intent: 'done', input: { summary: 'Called back.' } }
      : { intent: 'wait', input: { callback: 'build', seconds: 600 } };
  const before = await startRouter(redis, { agents: [echoAgent('builds', { playbook })] });
  const { id } = await before.as('shop').start({ text: 'Build it.', agent: 'builds' }, { wait: 30 });
  const { pathname } = new URL(callbackUrl(before.runtime.setup, id, 'build'));
  const postWith = async (OUTERLOOP_OLD_SECRETS) => {
    const env = { OUTERLOOP_SECRET: 'another-secret-that-only-tests-use', OUTERLOOP_OLD_SECRETS };
    const { url } = await startRouter(redis, before.given, { env });
    return (await fetch(url + pathname, { method: 'POST' })).status;
  };

  expect([await postWith(''), await postWith(`the-oldest-secret-of-all, ${SECRET}`)]).toEqual([401, 204]);
  expect(await before.as('shop').thread(id, { wait: 30 })).toMatchObject({ result: { summary: 'Called back.' } });
});
