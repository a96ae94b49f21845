/** What the model is asked for a summary, and how its answer is judged. */
import { callsOf, textOf } from '../../core/content'
import { type Notice, notice } from '../../core/entry'
import type { Reply } from '../../core/model'
import request from './summary.md' with { type: 'text' }

const WORDS_A_TOKEN = 0.5
const LEAST_BYTES = 20
const APOLOGY =
  /^\W*(sorry|i['’]?m (sorry|unable)|i (am sorry|am unable|apologi[sz]e|can['’]?t|cannot|won['’]t))\b[^\n]*$/i
const onlySays = (words: string) => new RegExp(`^[\\s\\p{P}]*(${words})?[\\s\\p{P}]*$`, 'iu')
const HEADING = onlySays('goal|decisions|files|errors|open work|next step|lasting facts')
const FILLER = onlySays('none( yet| so far)?|n/a|nothing|no lasting facts')
/** The usual shapes of keys and tokens. */
const SECRET = /\b(sk-|sk_|gh[pousr]_|github_pat_|xox[a-z]-|AKIA|AIza|eyJ)[\w-]{12,}|-----BEGIN/

export function summaryRequest(tokens: number, focus: string): Notice {
  const words = String(Math.max(Math.round((tokens * WORDS_A_TOKEN) / 50) * 50, 50))
  const wish = focus ? `\n\nThe user asks that the summary focus on this: ${focus}` : ''
  return notice('compaction', request.trim().replace('{{words}}', words) + wish)
}

export type Summary = { text: string; facts: string[] } | { problem: string }

export function readSummary({ parts, stop }: Reply): Summary {
  const text = textOf(parts).trim()
  if (callsOf(parts).length > 0) return { problem: 'the model called a tool instead' }
  if (stop === 'output_cap') return { problem: 'it was cut off' }
  if (stop !== 'end' || APOLOGY.test(text)) return { problem: 'the model refused' }
  const substance = text.split('\n').filter((line) => !HEADING.test(line) && !FILLER.test(line))
  if (Buffer.byteLength(substance.join('')) < LEAST_BYTES) return { problem: 'it said next to nothing' }
  const [, lasting = ''] = text.split(/^\W*Lasting facts[^\w\n]*$/im)
  const facts = [...(lasting.split(/^#/m)[0] ?? '').matchAll(/^\s*[-*] +(.+)$/gm)]
    .flatMap(([, fact]) => fact ?? [])
    .filter((fact) => !FILLER.test(fact) && !SECRET.test(fact))
  return { text, facts: facts.slice(0, 3) }
}
