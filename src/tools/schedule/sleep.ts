import * as z from 'zod/mini'
import type { Tool } from '../../core/tool'
import { defineTool, optional } from '../define'
import description from './sleep.md' with { type: 'text' }

const [SHORTEST, LONGEST] = [60, 7 * 24 * 3600]

export const sleep = (wakeAt: (time: number, note: string) => void): Tool =>
  defineTool({
    name: 'Sleep',
    description,
    input: () => ({
      seconds: z.int().check(z.gte(SHORTEST), z.lte(LONGEST), z.describe(`From ${SHORTEST} to ${LONGEST}`)),
      note: optional(z.string(), 'What to do on waking'),
    }),
    // The owner has allowed it by making the agent proactive, and a waking run has nobody to ask.
    effects: () => [{ kind: 'session' }],
    run({ seconds, note = '' }) {
      if (note.length > 4000) throw new Error('The note may have 4000 characters. Put the rest in a file.')
      const time = Date.now() + seconds * 1000
      wakeAt(time, note)
      return { content: `You will wake at ${new Date(time).toISOString()}.` }
    },
  })
