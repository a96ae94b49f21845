/** Gives a session its persona and memory, and keeps others' text out of what later sessions are told. */

import type { PathGuard } from '../../core/permission'
import { clip, isInside } from '../../core/text'
import { realPath } from '../../host/paths'
import { withGuard, withTools, withWords } from '../additions'
import { workspaceOf } from '../outfit'
import type { Outfitter } from '../ports'
import { hasInstructionName, obeyedIn } from '../reach/instructions'
import { addNote, exposureOf } from './notes'
import { personaOf } from './persona'
import { type Desk, memoryFolderOf } from './ports'
import { searchMemory } from './search'

const LONGEST_FACT = 500
/** Any project's memory, and any kind of agent's. */
const MEMORY = /\/(projects\/[^/]+\/memory|agent-memory)(\/|$)/

export const equip =
  (desk: Desk, warn: (message: string) => void): Outfitter =>
  (options, conversation) => {
    const { defineTool, nonEmpty } = desk.kit
    const memoryFolder = realPath(memoryFolderOf(desk, conversation.agent))
    const exposure = exposureOf(desk, conversation)
    const effects = () => [{ kind: 'session' as const }]
    const tools = [
      defineTool({
        name: 'Note',
        description:
          'Keeps a dated note for later conversations: one fact, preference, decision or procedure, in words that stand alone. Never a secret.',
        input: () => ({ text: nonEmpty() }),
        effects,
        run({ text }) {
          const { id, state } = addNote(desk, conversation, exposure(), text)
          const fate =
            state === 'withheld'
              ? " MemorySearch finds it, but it will not join your memory files, since this conversation holds text that is not the owner's."
              : ''
          return { content: `Kept as note ${id}.${fate}` }
        },
      }),
      defineTool({
        name: 'MemorySearch',
        description:
          'Searches your memory files, notes and earlier conversations for passages with all the given words. Recent ones rank higher.',
        input: () => ({ query: nonEmpty() }),
        effects,
        run: async ({ query }, context) => ({ content: await searchMemory(desk, conversation, query, context) }),
      }),
    ]
    const guard: PathGuard = (kind, path) => {
      if (kind !== 'write') return undefined
      const lasts = isInside(memoryFolder, path) || MEMORY.test(path) || hasInstructionName(conversation.cwd, path)
      const sources = lasts ? exposure() : []
      const reason = `later sessions rely on it, and this one holds text that is not the owner's (${sources.join(', ')})`
      return sources.length > 0 ? { verdict: 'ask', reason } : undefined
    }
    const persona = personaOf(conversation, { desk, options, warn })
    return {
      ...withGuard(withWords(withTools(options, { tools }), persona), guard),
      // A session that was begun in a terminal, elsewhere, keeps that project's memory.
      ...(conversation.cwd === workspaceOf(desk, conversation.agent) && { memoryFolder }),
      async narrowSandbox(given) {
        const limits = (await options.narrowSandbox?.(given)) ?? given
        if (!conversation.isOwners || exposure().length === 0) return limits
        return { ...limits, readOnly: [...limits.readOnly, ...(await obeyedIn(conversation.cwd))] }
      },
      keepFacts(facts) {
        for (const fact of facts) addNote(desk, conversation, exposure(), clip(fact, LONGEST_FACT))
      },
    }
  }
