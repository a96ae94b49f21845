// Values that are nearly right: they get further into a parser than random ones do.
import * as fc from 'fast-check'

const ODD = [null, true, 0, -1, 7.5, '', 'odd', [], [null], ['odd'], {}, { type: 'odd' }]

/** Every way to change one place in a JSON value: the place is removed, or holds something else. */
function changesOf(value: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, inner]) => {
    const put = (...others: unknown[]) =>
      Array.isArray(value)
        ? value.toSpliced(Number(key), 1, ...others)
        : Object.fromEntries(
            Object.entries(value).flatMap((entry) =>
              entry[0] === key ? others.map((other) => [key, other]) : [entry],
            ),
          )
    return [put(), ...[...ODD, ...changesOf(inner)].map((other) => put(other))]
  })
}

export function mutated(value: unknown): fc.Arbitrary<unknown> {
  const changes = [...ODD, ...changesOf(value)]
  return fc.noBias(fc.nat(changes.length - 1)).map((at) => changes[at])
}
