/** Cuts Markdown into messages that a service takes. Code that is cut is closed, and opened again in the next. */
import { sendFailure } from '../../core/channel'
import { isBlank } from '../../core/text'
import { fencesIn } from './fences'

/** The best first, each with the share of the room that it must fill. */
const BOUNDARIES = [
  [/\n[ \t]*\n/g, 0.5],
  [/\n/g, 0.25],
  [/[ \t]+/g, 0.25],
] as const

/** The greatest number up to `most` that passes, or 0. It tries none far past the answer, since a try renders the text. */
function greatest(most: number, passes: (number: number) => boolean): number {
  let [low, high] = [0, Math.min(256, most)]
  for (; passes(high); high = Math.min(high * 2, most)) {
    if (high === most) return most
    low = high
  }
  while (high - low > 1) {
    const middle = (low + high) >> 1
    if (passes(middle)) low = middle
    else high = middle
  }
  return low
}

/** Where the first `room` units of `text` could be cut, the best place first. */
function* cutsIn(text: string, room: number): Generator<number> {
  const window = text.slice(0, room)
  for (const [pattern, share] of BOUNDARIES) {
    const ends = [...window.matchAll(pattern)].map((match) => match.index + match[0].length)
    yield* ends.filter((end) => end >= room * share).reverse()
  }
  const starts = [...new Intl.Segmenter().segment(text.slice(0, room + 2))].map(({ index }) => index)
  yield* starts.filter((index) => index > 0 && index <= room).reverse()
  // One grapheme can be longer than a message.
  for (let end = room; end > 0; end--) if ((text.codePointAt(end - 1) ?? 0) <= 0xffff) yield end
}

/** The same text always gives the same parts, which is how a retry knows what has been sent. */
export function* split(markdown: string, fits: (text: string) => boolean): Generator<string> {
  const text = markdown.toWellFormed().replaceAll('\r\n', '\n').trimEnd()
  const fences = fencesIn(text)
  const fenceAt = (at: number) => fences.find(({ start, end }) => start < at && at < end)

  function partOf(from: number, to: number): string {
    const [before, after] = [fenceAt(from), fenceAt(to)]
    const piece = text.slice(from, to)
    const opened = before ? `${before.opener}\n${piece}` : piece.replace(/^\n+/, '')
    return after ? `${opened.replace(/\n$/, '')}\n${after.opener.replace(/[`~].*/s, after.marker)}` : opened.trimEnd()
  }

  /** No cut parts a fence's line from the code next to it. */
  function snapped(at: number): number {
    const fence = fenceAt(at)
    if (!fence) return at
    if (at >= fence.bodyEnd - 1) return fence.end
    return at <= fence.bodyStart ? fence.start : at
  }

  const wouldOpenFence = (at: number) => text[at - 1] !== '\n' && /^ *(```|~~~)/.test(text.slice(at, at + 16))

  function endOf(from: number): number {
    const passes = (length: number) => fits(partOf(from, snapped(from + length)))
    const room = snapped(from + greatest(text.length - from, passes)) - from
    if (from + room === text.length) return text.length
    for (const isStrict of [true, false])
      for (const cut of cutsIn(text.slice(from), room)) {
        const to = snapped(from + cut)
        if (to > from && !(isStrict && wouldOpenFence(to)) && passes(cut)) return to
      }
    throw sendFailure('not even one character of it fits in a message', { isPermanent: true })
  }

  for (let from = 0; from < text.length; ) {
    const to = endOf(from)
    if (!isBlank(text.slice(from, to))) yield partOf(from, to)
    from = to
  }
}
