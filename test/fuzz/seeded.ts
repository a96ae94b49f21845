import * as fc from 'fast-check'

/** Set LATIGO_TEST_RUNS for a longer search. `cost` is how many quick runs one of these is worth. */
export const seeded = (cost = 1) => ({
  seed: 13,
  numRuns: Math.ceil(Number(process.env.LATIGO_TEST_RUNS ?? 300) / cost),
})

/** Text made of the pieces that a parser cares about. */
export const textOf = (pieces: string[], minLength = 0, maxLength = 8) =>
  fc.array(fc.constantFrom(...pieces), { minLength, maxLength }).map((parts) => parts.join(''))
