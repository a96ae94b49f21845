/** An approval as a chat shows it, and the answers that come back. */
import type { Outgoing } from '../../core/channel'
import { messageOf, UserError } from '../../core/errors'
import { visible } from '../../core/inert'
import type { Principal } from '../access'
import type { Approval, Approvals } from '../approvals'

const LONGEST_SHOWN = 12_000
/** What `visible` leaves, and yet cannot be told from a space or from nothing. And backticks that would end the block. */
const DECEPTIVE = /(?! )[\p{Default_Ignorable_Code_Point}\p{Zs}\u2800]|`{3,}/gu

const spelled = (char: string) => `<U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`
const plain = (line: string) => visible(line).replace(DECEPTIVE, (found) => [...found].map(spelled).join(''))

/** The lines of a long value have a bar, so that none can pass for another field. */
function fieldLines([name, value]: [string, unknown]): string[] {
  const lines = (typeof value === 'string' ? value : JSON.stringify(value)).split('\n')
  return lines.length === 1 ? [`${name}: ${lines[0]}`] : [`${name}:`, ...lines.map((line) => `│ ${line}`)]
}

export const fieldsText = (fields: [string, unknown][]): string => fields.flatMap(fieldLines).map(plain).join('\n')

export const fenced = (fields: string): string => `\`\`\`\n${fields}\n\`\`\``

export const howToAnswer = (id: string): string =>
  `Answer with \`/approve ${id}\` or \`/deny ${id}\`. \`!\` works for \`/\`.`

/** All of the call, or none of it. `from` says whose conversation asks, where that is not the reader's. */
export function questionOf({ id, question }: Approval, from?: string): { text: string; isShown: boolean } {
  const { tool, input, cwd, reason, view } = question
  const fields = [
    ...Object.entries({ ...(from && { from }), tool, folder: cwd, why: reason }),
    ...Object.entries(input),
    ...Object.entries(view?.type === 'script' ? { script: view.script } : {}),
  ]
  const call = fieldsText(fields)
  if (call.length <= LONGEST_SHOWN)
    return { text: `Approval needed:\n${fenced(call)}\n\n${howToAnswer(id)}`, isShown: true }
  const advice = `Read it on the gateway's page, which \`latigo gateway link\` opens, or answer \`/deny ${id}\`.`
  return { text: `Approval needed, for a call that is too long to show here. ${advice}`, isShown: false }
}

export function outcomeOf({ id, state, settledBy }: Approval): string {
  const by = settledBy ? ` by \`${plain(settledBy).replaceAll('`', "'")}\`` : ''
  return `Approval ${id} ${state === 'expired' ? 'has expired' : `was ${state}`}${by}.`
}

export const buttonsFor = (id: string): NonNullable<Outgoing['buttons']> => [
  { label: 'Allow', value: `allow:${id}` },
  { label: 'Deny', value: `deny:${id}` },
]

export function pressed(approvals: Approvals, who: Principal, value: string): string {
  const [, verdict, id] = /^(allow|deny):(\w{1,32})$/.exec(value) ?? []
  if (!id) return 'That button means nothing here.'
  try {
    approvals.answer(who, id, verdict === 'allow' ? 'allow' : 'deny')
    return verdict === 'allow' ? 'Allowed.' : 'Denied.'
  } catch (error) {
    if (error instanceof UserError) return messageOf(error)
    throw error
  }
}
