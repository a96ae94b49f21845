/** Some servers drop what does not fit their window and answer all the same. Only their count of tokens shows it. */

import { textOf } from '../../core/content'
import type { Message } from '../../core/entry'
import { promptTokens } from '../../core/ledger'
import { memoize } from '../../core/memoize'
import type { Failure, Prompt, Provider, Reply } from '../../core/model'
import { formatTokens } from '../../core/text'
import { howToWiden } from '../advice'
import type { Connection } from '../endpoint'

/** Characters to a token. Real text has fewer than `MOST`, and English prose can come to `PROSE`. */
const [USUAL, PROSE, MOST] = [3.8, 4.8, 6]
/** No window is smaller. A lower count is a server that counts in some other way. */
const LEAST_COUNT = 2040

/** A long run of one character, such as indentation or a rule, can be a single token. */
const weigh = (text: string) => text.replace(/(.)\1{3,}/gs, '$1$1').length

/** Without thinking and images, which servers count in many ways. */
function lengthOf(message: Message): number {
  if (message.kind === 'notice') return weigh(message.text)
  if (message.kind !== 'assistant') return weigh(textOf(message.content))
  const calls = message.parts.map((part) => (part.type === 'call' ? JSON.stringify(part.input) : ''))
  return weigh(textOf(message.parts) + calls.join(''))
}

export function noticingTruncation(provider: Provider, { model, endpoint }: Connection): Provider {
  const sizeOf = memoize(lengthOf)

  function verdict({ system, tools, messages }: Prompt, { usage, stop, parts }: Reply): Failure | undefined {
    const counted = promptTokens(usage)
    if (counted < LEAST_COUNT) return undefined
    const length = messages.reduce((sum, message) => sum + sizeOf(message), weigh(system + JSON.stringify(tools)))
    // Windows are nearly always a power of two, and whole messages are dropped to get under one.
    const window = 2 ** Math.ceil(Math.log2(counted))
    const tokens = Math.round(length / USUAL)
    const isAtTheBrim =
      window - counted <= 8 && (length / PROSE > window || (stop === 'output_cap' && parts.length === 0))
    if (!isAtTheBrim && (counted >= length / MOST || tokens <= window)) return undefined
    return {
      kind: 'failure',
      type: 'overflow',
      message: `${model.id} read only ${formatTokens(counted)} of about ${formatTokens(Math.max(tokens, counted))} tokens, so its reply was dropped. Its real window seems to be ${formatTokens(window)} tokens, and Latigo now budgets by that. ${howToWiden(endpoint)}`,
      overflow: { window, wasSilent: true },
      usage,
    }
  }

  return async function* (prompt, signal) {
    const result = yield* provider(prompt, signal)
    return (result.kind === 'reply' && verdict(prompt, result)) || result
  }
}
