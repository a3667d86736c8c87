/** A small seeded generator (mulberry32): the same seed gives the same history. */
export function seeded(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let t = Math.imul(state ^ (state >>> 15), 1 | state);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (n) => Math.floor(next() * n);
  return { next, below, chance: (p) => next() < p, pick: (items) => items[below(items.length)] };
}

/**
 * Simulated time. While it is installed, every timer belongs to the process that set it: a dead process's never fire,
 * and a frozen one's wait. All that a timer sets off settles before the next fires, so a history has one order.
 */
export function simulateTime(random) {
  const real = { setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate };
  const [realNow, realRandom] = [Date.now, Math.random];
  const timers = [];
  const clock = {
    now: 1_800_000_000_000,
    owner: undefined,
    after(ms, fire, owner = clock.owner, everyMs = undefined) {
      return enqueue({ at: clock.now + Math.max(0, ms), fire, owner, everyMs, unref() {} });
    },
    sleep: (ms) => new Promise((resolve) => clock.after(ms, resolve)),
    async step() {
      const timer = timers.pop();
      if (timer.cleared || timer.owner?.dead) return;
      clock.now = Math.max(clock.now, timer.at);
      if (timer.owner?.frozenUntil > clock.now)
        return void enqueue(Object.assign(timer, { at: timer.owner.frozenUntil }));
      if (timer.everyMs) enqueue(Object.assign(timer, { at: clock.now + timer.everyMs }));
      clock.owner = timer.owner;
      timer.fire();
      await new Promise(real.setImmediate);
    },
    restore() {
      Object.assign(globalThis, real);
      [Date.now, Math.random] = [realNow, realRandom];
      delete performance.now;
    },
  };
  function enqueue(timer) {
    timers.splice(timers.findLastIndex((other) => other.at > timer.at) + 1, 0, timer);
    return timer;
  }
  const clear = (timer) => timer && Object.assign(timer, { cleared: true });
  Object.assign(globalThis, {
    setTimeout: (fire, ms) => clock.after(ms, fire),
    setImmediate: (fire) => clock.after(0, fire),
    setInterval: (fire, ms) => clock.after(ms, fire, clock.owner, ms),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  });
  [Date.now, performance.now, Math.random] = [() => clock.now, () => clock.now, random.next];
  return clock;
}
