/**
 * Runs tasks side by side, with the outcome that they would have one at a time. Those on one topic keep their order.
 * One without a topic may touch anything, and runs alone. After a failure, none that would have followed it starts.
 */
export class InOrder {
  #alone: Promise<unknown> = Promise.resolve();
  readonly #latest = new Map<string, Promise<unknown>>();

  run<T>(topic: string | undefined, task: () => Promise<T>): Promise<T> {
    const before = topic ? [this.#latest.get(topic)] : [...this.#latest.values()];
    const done = Promise.all([this.#alone, ...before]).then(task);
    if (topic) this.#latest.set(topic, done);
    else {
      this.#alone = done;
      this.#latest.clear();
    }
    return done;
  }
}
