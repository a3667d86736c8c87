import fc from 'fast-check';

/** `FUZZ_SEED` and `FUZZ_RUNS` vary these. A failure prints its seed and its smallest case. */
export const seeded = (numRuns = 300) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? numRuns),
});

export const oneOf = (...values) => fc.constantFrom(...values);

/** A parser's own words in any order, among characters of any kind. */
export const jumbleOf = (...pieces) =>
  fc
    .array(
      fc.oneof(
        { weight: 8, arbitrary: oneOf(...pieces) },
        { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 3 }) },
      ),
      { maxLength: 14, size: 'max' },
    )
    .map((parts) => parts.join(''));

/** These bytes with a few changed, and perhaps cut short. Never the same bytes. */
export const damaged = (bytes) =>
  fc
    .tuple(
      fc.uniqueArray(fc.tuple(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 })), {
        minLength: 1,
        maxLength: 4,
        selector: ([at]) => at,
      }),
      fc.option(fc.nat(bytes.length - 1), { nil: undefined, freq: 2 }),
    )
    .map(([flips, end]) => {
      const copy = Buffer.from(bytes);
      for (const [at, bits] of flips) copy[at] ^= bits;
      return copy.subarray(0, end);
    });
