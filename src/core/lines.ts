/** Cuts text into lines as it arrives, for the protocols that put one message on each. */

/** Enough of a line to tell what it was. */
export const HEAD_LENGTH = 1000

export interface Line {
  /** Only its head, if it is too long. */
  text: string
  isTooLong: boolean
}

interface Splitter {
  /** The lines that this text completes. One that passes the limit comes at once, and its remainder is dropped. */
  feed(text: string): Line[]
  /** What has followed the last line feed. */
  rest(): string
}

/** `limit` is in characters. */
export function lineSplitter(limit: number): Splitter {
  /** Undefined while a remainder is being dropped. */
  let held: string | undefined = ''
  return {
    feed(text) {
      const lines: Line[] = []
      for (const [at, piece] of text.split('\n').entries()) {
        if (at > 0) {
          if (held !== undefined) lines.push({ text: held, isTooLong: false })
          held = ''
        }
        if (held === undefined) continue
        held += piece
        if (held.length <= limit) continue
        lines.push({ text: held.slice(0, HEAD_LENGTH), isTooLong: true })
        held = undefined
      }
      return lines
    },
    rest: () => held ?? '',
  }
}

/** The last line needs no line feed. */
export async function* linesIn(chunks: AsyncIterable<Uint8Array>, limit: number): AsyncGenerator<Line> {
  const [decoder, { feed, rest }] = [new TextDecoder(), lineSplitter(limit)]
  for await (const chunk of chunks) yield* feed(decoder.decode(chunk, { stream: true }))
  if (rest()) yield { text: rest(), isTooLong: false }
}
