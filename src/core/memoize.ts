/** For objects that never change, such as messages. A result lives as long as its key. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>()
  return (key) => known.get(key) ?? (known.set(key, compute(key)).get(key) as Value)
}

export const isSameList = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, at) => item === b[at])

/** As `memoize`, for a list that is put together anew each time. Of lists that start alike, only the latest is kept. */
export function memoizeRuns<Item extends object, Value>(
  compute: (run: readonly Item[]) => Value,
): (run: readonly Item[]) => Value {
  const known = new WeakMap<object, { run: readonly Item[]; value: Value }>()
  return (run) => {
    const earlier = known.get(run[0] ?? run)
    if (earlier && isSameList(earlier.run, run)) return earlier.value
    const value = compute(run)
    known.set(run[0] ?? run, { run, value })
    return value
  }
}

export function once<Value>(compute: () => Value): () => Value {
  let known: { value: Value } | undefined
  return () => {
    known ??= { value: compute() }
    return known.value
  }
}
