// Other tests run these SDKs from node_modules. Users get the copies in dist/, as they do OpenAI's and OpenTelemetry's.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeProject } from './support/processes.ts';
import { startReceiver } from './support/router.ts';

async function run(script, ...args) {
  const { launch } = makeProject({ 'script.mjs': script });
  const { stdout, stderr } = await launch(process.execPath, ['script.mjs', ...args]).exited;
  expect(stderr).toBe('');
  return stdout;
}
const at = (path) => join(import.meta.dirname, path);

test("the bundle lists an MCP server's tools", async () => {
  const script = `
    import { loadTools, mcpTools } from ${JSON.stringify(at('../dist/index.js'))};
    const source = mcpTools({ command: process.execPath, args: [process.argv[2], 'ledger'] });
    console.log((await loadTools(source)).map(({ name }) => name).join());
    process.exit();`;
  expect(await run(script, at('support/mcp-server.mjs'))).toMatch(/^pay,whoami,/);
});

test('the bundle sends a text through Twilio', async () => {
  const { url, received } = await startReceiver(() => [201, { sid: 'SM1' }]);
  const script = `
    import { twilioSms } from ${JSON.stringify(at('../dist/channels.js'))};
    const channel = twilioSms({ accountSid: 'AC1', authToken: 'token', from: '+14155550100', apiUrl: process.argv[2] });
    await (await channel.open({})).send({ address: '+14155550142' }, { title: 'Hello', sections: [] });`;
  await run(script, url);
  expect(received).toMatchObject([{ method: 'POST', body: expect.stringContaining('Body=Hello') }]);
});
