/** What is waited for, and in which order, before a turn, a step or a command's request. */
import type { Conversation } from '../core/conversation'
import type { Fact } from '../core/entry'
import type { Reception } from './driver'
import type { SessionHooks } from './extensions/hooks'
import type { Toolset } from './toolset'

export type Watchers = Pick<SessionHooks, 'reception' | 'catchUp' | 'takeNews' | 'refreshSettings'>

export interface CatchUp {
  reception: Reception
  forStep(signal: AbortSignal): Promise<Fact[]>
  /** Hooks' words wait for a step, since a command may not log what it is given. */
  forCommand(): Promise<Fact[]>
}

/** `due` gives what must be logged ahead of a request. */
export const catchingUp = (
  conversation: Conversation,
  hooks: Watchers,
  toolset: Toolset,
  due: () => Promise<Fact[]>,
): CatchUp => ({
  reception: {
    ...hooks.reception,
    async ready(signal) {
      await hooks.catchUp(signal)
      // A deferred call runs ahead of the first step, and its tool may be a server's.
      if (conversation.open.length > 0) await toolset.ready()
    },
  },
  async forStep(signal) {
    await hooks.catchUp(signal)
    await toolset.ready()
    return [...(await due()), ...hooks.takeNews()]
  },
  forCommand: () => hooks.refreshSettings().then(toolset.ready).then(due),
})
