/** A request's JSON as bytes. Each request repeats the last, so encoding it whole would leave a history of garbage at each step. */
import { isObject } from '../core/content'
import { memoize } from '../core/memoize'

interface Body extends Disposable {
  /** For an SDK's request, in place of the object. */
  options: { body: Uint8Array; headers: Record<string, string> }
}

const bytesOf = (text: string) => Buffer.from(text)

function joined(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((size, { length }) => size + length, 0))
  let at = 0
  for (const piece of pieces) {
    whole.set(piece, at)
    at += piece.length
  }
  return whole
}

/** The items of a request's lists are encoded once, so they must not change. A body is freed when it is disposed of. */
export function bodyWriter(): (request: object) => Body {
  const itemBytes = memoize((item: object) => bytesOf(`,${JSON.stringify(item)}`))
  return (request) => {
    const pieces: Uint8Array[] = [bytesOf('{')]
    for (const [key, value] of Object.entries(request)) {
      if (value === undefined) continue
      const name = `${pieces.length > 1 ? ',' : ''}${JSON.stringify(key)}:`
      if (Array.isArray(value) && value.every(isObject)) {
        pieces.push(bytesOf(`${name}[`))
        for (const [index, item] of value.entries())
          pieces.push(index > 0 ? itemBytes(item) : itemBytes(item).subarray(1))
        pieces.push(bytesOf(']'))
      } else pieces.push(bytesOf(name + JSON.stringify(value)))
    }
    pieces.push(bytesOf('}'))
    const body = joined(pieces)
    return {
      options: { body, headers: { 'content-type': 'application/json' } },
      [Symbol.dispose]: () => void body.buffer.transfer(0),
    }
  }
}
