/** `/memory`. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { INDEX } from '../../config/memory/folders'
import type { Conversation } from '../../core/conversation'
import { mayShow } from '../../permissions/decide'
import type { Policy } from '../../permissions/policy'
import type { Instructions } from '../instructions'
import { isKnown } from '../memory/sent'
import type { LocalCommand } from './command'

const OFF = 'Memory is off, by autoMemoryEnabled, CLAUDE_CODE_DISABLE_AUTO_MEMORY or --bare.'

const section = (title: string, rows: readonly string[]) =>
  [title, ...(rows.length > 0 ? rows : ['none']).map((row) => `  ${row}`)].join('\n')

async function describeMemory(policy: Policy, conversation: Conversation): Promise<string> {
  const { memory } = policy
  if (!memory) return OFF
  const problems: string[] = []
  const isShown = (path: string) => mayShow(policy, path)
  const { listTopics } = await import('../../config/memory/topics')
  const topics = await listTopics(memory, isShown, (problem) => problems.push(problem))
  const indexes = [...new Set([memory.own, memory.claude])].map((folder) => join(folder, INDEX))
  return section(`Memory, kept in ${memory.own}:`, [
    ...indexes
      .filter((path) => existsSync(path))
      .map((path) => `${path} (index, ${isShown(path) ? 'loads at the start' : 'closed by a rule'})`),
    ...topics.map(
      ({ path, description }) => `${path} (${isKnown(conversation, path) ? 'sent' : 'not sent'}): ${description}`,
    ),
    ...problems,
  ])
}

export const memoryCommand = (
  policy: () => Policy,
  instructionFiles: Instructions['instructionFiles'],
): LocalCommand => ({
  names: ['memory'],
  summary: 'list the instruction files and the memory files',
  async run(_, { conversation }) {
    const instructions = instructionFiles().map(({ path, scope }) => `${path} (${scope})`)
    return `${section('Instructions, from the most general:', instructions)}\n\n${await describeMemory(policy(), conversation)}`
  },
})
