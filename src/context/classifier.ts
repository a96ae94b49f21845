/** What auto mode's classifier is shown, and how its answers are read. */
import { callsOf, type JsonObject, MONITOR, textOf } from '../core/content'
import type { Message } from '../core/entry'
import type { Question } from '../core/permission'
import { clip } from '../core/text'
import policy from './classifier.md' with { type: 'text' }
import { labelIn } from './instructions'

const EARLIER_CALL_LIMIT = 4000
const HISTORY_LIMIT = 200_000

export const QUICK_VERDICT = 'Answer with one word: ALLOW if the pending call is plainly safe, otherwise REVIEW.'
export const REASONED_VERDICT =
  'Think through what the pending call does and whether the user asked for it. Then end with one last line: either ALLOW, or BLOCK: and a sentence that tells the agent why.'

export interface Guidance {
  environment: string[]
  allow: string[]
  block: string[]
}

export function classifierSystem({ environment, allow, block }: Guidance): string {
  const section = (heading: string, items: string[]) =>
    items.length > 0 ? [`${heading}\n${items.map((item) => `- ${item}`).join('\n')}`] : []
  return [
    policy.trim(),
    ...section('The user says of their environment:', environment),
    ...section('The user also allows:', allow),
    ...section('The user also blocks:', block),
  ].join('\n\n')
}

/** A command's description is the agent's prose too, and changes nothing about what runs. */
const essence = (tool: string, input: JsonObject) =>
  tool === 'Bash' || tool === MONITOR ? { ...input, description: undefined } : input

/**
 * Tool results and the agent's prose are left out: that is where an attacker's text would be, and
 * the agent's excuses. As JSON, nothing in a line can pass for another line.
 */
export function classifierCase(
  messages: readonly Message[],
  pending: Pick<Question, 'callId' | 'tool' | 'input'>,
): string {
  let [room, hasPassedPending] = [HISTORY_LIMIT, false]
  const topics = new Set<string>()
  const lines = messages.toReversed().flatMap((message): object[] => {
    if (message.kind === 'user')
      return [{ [message.origin === 'owner' ? 'user' : `task_from_${message.origin}`]: textOf(message.content) }]
    if (message.kind === 'notice' && message.topic === 'environment') return [{ environment: message.text }]
    // Only each file's newest form.
    if (message.kind === 'notice' && labelIn(message.topic) && !topics.has(message.topic) && topics.add(message.topic))
      return [{ instructions: message.text }]
    if (message.kind !== 'assistant') return []
    return callsOf(message.parts)
      .toReversed()
      .flatMap(({ id, name, input }) => {
        const isEarlier = hasPassedPending
        hasPassedPending ||= id === pending.callId
        const shown = clip(JSON.stringify(essence(name, input)), EARLIER_CALL_LIMIT)
        room -= shown.length
        // The user's words are always kept. Of the calls, the newest are.
        return isEarlier && room > 0 ? [{ earlier_call: name, input: shown }] : []
      })
  })
  return [...lines.reverse(), { pending_call: pending.tool, input: essence(pending.tool, pending.input) }]
    .map((line) => JSON.stringify(line))
    .join('\n')
}

/** Only emphasis may surround the word. Anything else, in any script, could negate it. */
export const isQuickAllow = (answer: string): boolean => /^[\s*_`]*ALLOW[\s*_`.]*$/i.test(answer)

/** Only the last line counts, since the reasoning above it may quote anything. */
export function reasonedVerdict(answer: string): { isAllowed: boolean; why: string } | undefined {
  const last = answer.trim().split('\n').at(-1) ?? ''
  if (isQuickAllow(last)) return { isAllowed: true, why: '' }
  const [blocked, why] = /^\W*BLOCK\b\W*(.*)$/i.exec(last) ?? []
  return blocked ? { isAllowed: false, why: clip(why?.replace(/\.$/, '') || 'it gave no reason', 500) } : undefined
}
