/** What `read` gives for each item, in order, with up to `most` reads under way. An archive's files are far away. */
export async function* readAhead<T, R>(
  items: AsyncIterable<T> | T[],
  most: number,
  read: (item: T) => Promise<R>,
): AsyncGenerator<R> {
  const underWay: Promise<R>[] = [];
  for await (const item of items) {
    const reading = read(item);
    reading.catch(() => {});
    if (underWay.push(reading) === most) yield underWay.shift() as Promise<R>;
  }
  yield* underWay;
}
