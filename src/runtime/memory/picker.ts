/** Has topic files picked beside the turn, and holds them for its next step. */
import { textOf } from '../../core/content'
import type { Conversation } from '../../core/conversation'
import type { ExtraUsage, Notice } from '../../core/entry'
import type { Emit } from '../../core/event'
import type { Route } from '../../core/model'
import { isBlank } from '../../core/text'
import { namesIn } from '../../host/paths'
import type { Policy } from '../../permissions/policy'
import { isKnown } from './sent'

export interface PickerParts {
  conversation: Conversation
  policy(): Policy
  smallRoute(warn: (message: string) => void): Route
  charge(usage: ExtraUsage): void
  warn(message: string): void
}

export function createPicker({ conversation, policy, smallRoute, charge, warn }: PickerParts) {
  const closing = new AbortController()
  const { signal } = closing
  /** By path. `offeredTo` still shows that one was taken once `/clear` has replaced the conversation's notices. */
  const picked = new Map<string, { notice: Notice; offeredTo?: Conversation['notices'] }>()
  let prompts: string[] = []
  let answering = Promise.withResolvers<void>()

  async function pickFor(prompt: string, sessionModel: string): Promise<void> {
    const { memory } = policy()
    if (!memory || isBlank(prompt) || Object.values(memory).flatMap(namesIn).length === 0) return
    answering = Promise.withResolvers()
    const { promise: isAnswering } = answering
    const picks = await (await import('./pick')).pickTopics(prompt, {
      policy: policy(),
      isWanted: (path) => !picked.has(path) && !isKnown(conversation, path),
      async route() {
        const route = smallRoute(warn)
        // A local server may serve one request at a time, and the turn's must be first.
        if (route.model.id === sessionModel) await isAnswering
        return route
      },
      signal,
      charge: (usage) => signal.aborted || charge(usage),
      warn,
    })
    for (const { path, notice } of picks) picked.set(path, { notice })
  }

  // A prompt counts once its request goes out: by then it has passed the limits, and any command queued ahead of it.
  const observe: Emit = (event) => {
    if (event.kind === 'user') prompts.push(textOf(event.content))
    if (event.kind === 'delta' || event.kind === 'assistant') answering.resolve()
    if (event.kind !== 'request' || prompts.length === 0) return
    // The turn does as well without.
    pickFor(prompts.join('\n\n'), event.model).catch(() => {})
    prompts = []
  }

  function notices(): Notice[] {
    for (const [path, pick] of picked) {
      if (!policy().memory || isKnown(conversation, path) || pick.offeredTo?.has(pick.notice.topic)) picked.delete(path)
      pick.offeredTo = conversation.notices
    }
    return [...picked.values()].map(({ notice }) => notice)
  }

  return { observe, notices, close: () => closing.abort() }
}
