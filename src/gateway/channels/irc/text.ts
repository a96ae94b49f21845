/** Markdown as IRC's lines. */
import { withoutFenceLines } from '../fences'

/** Of a line's 512, the rest is for the command, the target and the prefix that the server adds. */
const LONGEST_BYTES = 350

/** Colours go with their numbers. Among the other control characters are CR, NUL and CTCP's marker. */
export const withoutControls = (line: string): string =>
  line.replaceAll('\t', '    ').replace(/\p{Cc}(?:(?<=\cC)\d{1,2}(?:,\d{1,2})?)?/gu, '')

export const linesOf = (markdown: string): string[] =>
  withoutFenceLines(markdown)
    .split('\n')
    .map((line) => withoutControls(line.replaceAll('\r', ' ')).trimEnd())
    .filter(Boolean)

/** One message is one line, so that each line has its own receipt. */
export function fits(markdown: string): boolean {
  const [line = '', ...more] = linesOf(markdown)
  return more.length === 0 && Buffer.byteLength(line) <= LONGEST_BYTES
}
