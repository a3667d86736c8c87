export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Resolves with `work`, or with nothing after `ms` or when `signal` aborts. */
export function within<T>(work: Promise<T>, ms: number, signal?: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const finish = (value?: T) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      resolve(value);
    };
    const giveUp = () => finish();
    const timer = setTimeout(giveUp, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', giveUp);
    work.then(finish, (error) => {
      reject(error);
      finish();
    });
  });
}

/** A quarter of a second, then four times as long for each further try, up to a minute, and spread out a little. */
export const backoffMs = (tries: number): number =>
  Math.round(Math.min(250 * 4 ** (tries - 1), 60_000) * (0.75 + Math.random() / 2));

/** Whole milliseconds since `began`, a reading of `performance.now()`. Nothing for less than one. */
export const msSince = (began: number): number | undefined => Math.round(performance.now() - began) || undefined;
