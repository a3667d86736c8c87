// The least that a live stream can cost: a POST sends three frames of a deploy thread's size to every GET, and ends them.
import { createServer } from 'node:http';
import { setImmediate } from 'node:timers/promises';

const frame = (type, bytes) => `data: ${type.padEnd(bytes)}\n\n`;
const watchers = [];

createServer(async ({ method }, response) => {
  if (method === 'GET') {
    response.write(frame('earlier events', 3_500));
    return watchers.push(response);
  }
  const all = watchers.splice(0);
  for (const text of [frame('human_approved', 300), frame('action_started', 250)]) {
    for (const watcher of all) watcher.write(text);
    await setImmediate();
  }
  for (const watcher of all) watcher.end(frame('thread_completed', 1_300));
  response.end();
}).listen(process.argv[2], '127.0.0.1', () => console.log('Ready.'));
