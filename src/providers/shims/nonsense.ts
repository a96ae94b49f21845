/** The SDKs type a server's JSON without checking it. A value of another type would damage the log, or pass for a bug. */
import type { ReplyPart } from '../../core/content'
import type { Provider, Usage } from '../../core/model'
import { isTooDeep } from '../../core/nesting'
import type { Connection } from '../endpoint'
import { brokenStream, WRONG_FORM } from '../failure'

const areTexts = (...values: unknown[]) => values.every((value) => typeof value === 'string')

function isSound(part: ReplyPart): boolean {
  if (isTooDeep(part.replay)) return false
  if (part.type === 'call') return areTexts(part.id, part.name)
  return areTexts(part.text, ...(part.type === 'thinking' ? [part.signature ?? '', part.redacted ?? ''] : []))
}

/** A count is not worth a second request. Some servers quote theirs. */
const countOf = (count: unknown) => (Number.isFinite(Number(count)) ? Math.max(Number(count), 0) : 0)

const counted = ({ input, output, cacheRead, cacheWrite }: Usage): Usage => ({
  input: countOf(input),
  output: countOf(output),
  cacheRead: countOf(cacheRead),
  cacheWrite: countOf(cacheWrite),
})

export const refusingNonsense = (adapter: Provider, connection: Connection): Provider =>
  async function* (prompt, signal) {
    const pieces = adapter(prompt, signal)
    let hasLostText = false
    let next = await pieces.next()
    for (; !next.done; next = await pieces.next()) {
      const piece = next.value
      hasLostText ||= piece.kind === 'delta' && !areTexts(piece.text)
      const isNameless = piece.kind === 'delta' && piece.type === 'call' && !areTexts(piece.id, piece.name)
      if (!hasLostText && !isNameless && (piece.kind !== 'call_ready' || isSound(piece.call))) yield piece
    }
    const result = next.value
    const spent = result.usage && { usage: counted(result.usage) }
    const isNonsense =
      result.kind === 'reply' && (hasLostText || !result.parts.every(isSound) || !areTexts(result.stopDetail ?? ''))
    return {
      ...(isNonsense ? brokenStream(connection, WRONG_FORM) : result),
      ...spent,
    }
  }
