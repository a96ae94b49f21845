/** No rule or mode allows `latigo board answer`, or an agent could approve what it, or another, was to ask a person. */
import { ask, type Judgement } from '../finding'
import { restricts } from './match'
import type { CommandPart } from './parts'
import { literal, programOf } from './words'

const RUNNER = /^(npx|pnpx|bunx|npm|pnpm|yarn|bun)$/

export function answersForUser(part: CommandPart): Judgement | undefined {
  const { words } = part
  const program = programOf(words[0])
  if (program !== 'latigo' && !RUNNER.test(program)) return undefined
  const at = words.findIndex(({ value }) => /(^|\/)latigo(@.*)?$/.test(value))
  const args = words.slice(at + 1).filter(({ value, open }) => open || value !== '--')
  const isMeant =
    at >= 0 && restricts('latigo board answer *', { ...part, words: [literal('latigo'), ...args] }) !== 'no'
  return isMeant ? ask('it would answer a question that is for the user') : undefined
}
