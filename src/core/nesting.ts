/** One bound on the nesting of JSON and YAML from outside, since much that walks a value does so by recursion. */

const MAX_NESTING = 200

export const TOO_DEEP = `nested over ${MAX_NESTING} levels deep`

export function isTooDeep(value: unknown, levelsLeft = MAX_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return false
  return levelsLeft === 0 || Object.values(value).some((inner) => isTooDeep(inner, levelsLeft - 1))
}

/** For a parser that recurses itself, and may run out of stack before it has a value. */
export function withinNesting<Value>(parse: () => Value, refusal: () => Error): Value {
  let value: Value
  try {
    value = parse()
  } catch (error) {
    throw error instanceof RangeError ? refusal() : error
  }
  if (isTooDeep(value)) throw refusal()
  return value
}
