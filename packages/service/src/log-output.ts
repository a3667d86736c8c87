import { type DestinationStream, destination } from 'pino';

const GATHER_MS = 20;

/** Standard output, written at most fifty times a second and at exit, since a write costs more than a line. */
export function gatheredOutput(): DestinationStream {
  const output = destination(1);
  let lines = '';
  let flushedAt = 0;
  const flush = () => {
    flushedAt = performance.now();
    process.off('exit', flush);
    output.write(lines);
    lines = '';
  };
  return {
    write(line) {
      if (lines === '') {
        if (performance.now() - flushedAt > GATHER_MS) setImmediate(flush);
        else setTimeout(flush, GATHER_MS);
        process.on('exit', flush);
      }
      lines += line;
    },
  };
}
