// Starts each server on 127.0.0.1 with telemetry off and fsync on, and accounts for its processes (Linux).
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const HOST = '127.0.0.1';
export const port = (offset) => Number(process.env.PEERS_PORT_BASE ?? 21000) + offset;
const children = [];

export async function until(ready) {
  for (let tries = 0; ; tries++) {
    try {
      return await ready();
    } catch (error) {
      if (tries === 300) throw error;
      await sleep(100);
    }
  }
}

/** Starts a server and waits for `readyText` in its log. Fails if `listenPort` is someone else's. */
export async function launch({ dir, listenPort, readyText, command, args, ...options }) {
  const probe = net.createServer().listen(listenPort, HOST);
  await once(probe, 'listening');
  await once(probe.close(), 'close');
  const logPath = join(dir, `${listenPort}.log`);
  const log = fs.openSync(logPath, 'w');
  const child = spawn(command, args.map(String), { cwd: dir, stdio: ['ignore', log, log], ...options });
  await once(child, 'spawn');
  children.push({ child, listenPort, exited: once(child, 'exit') });
  await until(() => {
    const text = fs.readFileSync(logPath, 'utf8');
    if (!readyText.test(text)) throw new Error(`${command} did not start:\n${text}`);
  });
  return child;
}

export async function stopServers() {
  for (const { child, exited } of children.splice(0).reverse()) {
    child.kill('SIGINT');
    const timer = setTimeout(() => child.kill('SIGKILL'), 5000);
    await exited;
    clearTimeout(timer);
  }
}

export async function redis(dir, listenPort = port(1)) {
  const args = ['--bind', HOST, '--port', listenPort, '--save', '', '--appendonly', 'yes', '--appendfsync', 'always'];
  await launch({ dir, listenPort, readyText: /Ready to accept/, command: 'redis-server', args });
  return { host: HOST, port: listenPort };
}

export async function postgres(dir) {
  const bin = process.env.PG_BIN ?? execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim();
  const id = (flag) => Number(execFileSync('id', [flag, 'postgres'], { encoding: 'utf8' }));
  const user = process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : {}; // Postgres refuses to run as root
  if (user.uid) fs.chownSync(dir, user.uid, user.gid);
  execFileSync(join(bin, 'initdb'), ['-D', 'pg', '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale=C'], {
    cwd: dir,
    ...user,
  });
  const settings = {
    listen_addresses: HOST,
    port: port(2),
    unix_socket_directories: '',
    fsync: 'on',
    synchronous_commit: 'on',
    shared_buffers: '512MB',
    max_wal_size: '4GB',
    max_connections: 200,
  };
  const args = ['-D', 'pg', ...Object.entries(settings).flatMap(([k, v]) => ['-c', `${k}=${v}`])];
  await launch({
    dir,
    listenPort: port(2),
    readyText: /ready to accept/,
    command: join(bin, 'postgres'),
    args,
    ...user,
  });
  return `postgresql://postgres@${HOST}:${port(2)}/postgres`;
}

export const postgresBytes = async (pool) =>
  Number((await pool.query('SELECT pg_database_size(current_database()) n')).rows[0].n);

export async function restate(dir, partitions) {
  const [ingress, admin, node] = [3, 4, 5].map((n) => `${HOST}:${port(n)}`);
  fs.writeFileSync(
    join(dir, 'restate.toml'),
    `
    disable-telemetry = true
    disable-prometheus = true
    listen-mode = "tcp"
    bind-ip = "${HOST}"
    advertised-host = "${HOST}"
    bind-address = "${node}"
    advertised-address = "http://${node}"
    default-num-partitions = ${partitions}
    log-filter = "warn,restate_ingress_http::server=info"
    [ingress]
    bind-address = "${ingress}"
    advertised-address = "http://${ingress}"
    [admin]
    bind-address = "${admin}"
    advertised-address = "http://${admin}"
    disable-web-ui = true
    [log-server]
    rocksdb-disable-wal-fsync = false # the default
  `,
  );
  const command = join(
    import.meta.dirname,
    `node_modules/@restatedev/restate-server-linux-${process.arch}/bin/restate-server`,
  );
  await launch({
    dir,
    listenPort: port(3),
    readyText: /listening/i,
    command,
    args: ['--no-logo', '-c', 'restate.toml'],
  });
  return { ingress: `http://${ingress}`, admin: `http://${admin}` };
}

/** CPU time and memory of this process, of the servers, and of each server by its port. PSS counts shared pages once, RSS once per process. */
export function usage() {
  const read = (pid, file) => {
    try {
      return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
    } catch {
      return ''; // it has exited
    }
  };
  const stat = (pid) => read(pid, 'stat').split(') ').at(-1).split(' ').map(Number);
  const mb = (pid, field) => Number(read(pid, 'smaps_rollup').match(`\n${field}: +(\\d+)`)?.[1] ?? 0) / 1024;
  const sum = (xs) => xs.reduce((a, b) => a + b, 0);
  const total = (pids) => ({
    cpuMs: 10 * sum(pids.flatMap((pid) => stat(pid).slice(11, 15))),
    rssMb: sum(pids.map((pid) => mb(pid, 'Rss'))),
    pssMb: sum(pids.map((pid) => mb(pid, 'Pss'))),
  });
  const roots = children.map(({ child }) => child.pid);
  const forks = fs.readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && roots.includes(stat(pid)[1]));
  const byPort = Object.fromEntries(children.map(({ child, listenPort }) => [listenPort, total([child.pid])]));
  return { node: total([process.pid]), servers: total([...roots, ...forks]), byPort };
}
