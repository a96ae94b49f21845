/** A session's memory: what the model is told of it, and what a summary adds to it. */
import { join } from 'node:path'
import { FACTS, saveFacts } from '../../config/memory/facts'
import { INDEX } from '../../config/memory/folders'
import { GUIDE_TOPIC, guideNotice } from '../../context/memory'
import type { Notice } from '../../core/entry'
import { messageOf } from '../../core/errors'
import { type Emit, withoutRepeats } from '../../core/event'
import { isInside } from '../../core/text'
import { decide } from '../../permissions/decide'
import type { Policy } from '../../permissions/policy'
import type { NoticeSource } from '../briefing'
import type { Embedding } from '../embedding'
import { indexSource } from './indexes'
import { createPicker, type PickerParts } from './picker'

interface Memory {
  notices: NoticeSource
  /** Must see the turn's events. */
  observe: Emit
  /** For a real path. */
  holds(path: string): boolean
  close(): void
}

/** `canWrite` says whether the model has a tool to save with. */
export function openMemory({ canWrite, ...parts }: PickerParts & { canWrite: boolean }): Memory {
  const { conversation } = parts
  const warn = withoutRepeats(parts.warn)
  const indexes = [indexSource('claude', conversation, warn), indexSource('own', conversation, warn)]
  const picker = createPicker({ ...parts, warn })

  function notices(): Notice[] {
    const policy = parts.policy()
    const folder = canWrite && !policy.blockWritesOutside ? policy.memory?.own : undefined
    const guide = folder || conversation.notices.has(GUIDE_TOPIC) ? [guideNotice(folder)] : []
    return [...guide, ...indexes.flatMap((source) => source(policy)), ...picker.notices()]
  }
  function holds(path: string): boolean {
    const folder = parts.policy().memory?.own
    return !!folder && isInside(folder, path)
  }
  return { ...picker, notices, holds }
}

/** Saves a summary's facts if the model could have written them unasked. Returns what to tell the user. */
export function remember(policy: Policy, facts: readonly string[], keep?: Embedding['keepFacts']): string[] {
  const folder = policy.memory?.own
  if (facts.length === 0) return []
  const unsaved = (why: string) => [`The summary's lasting facts were not saved to memory. ${why}`]
  try {
    keep?.(facts)
    if (keep || !folder) return []
    const effects = [FACTS, INDEX].map((name) => ({ kind: 'write', path: join(folder, name) }) as const)
    const rulings = ['Write', 'Edit'].map((tool) => decide(policy, { tool, input: {}, effects }))
    const objection = rulings.find(({ verdict }) => verdict !== 'allow')
    if (objection) return unsaved(`${objection.reason}.`)
    saveFacts(folder, facts)
    return [`Saved to ${join(folder, FACTS)}: ${facts.join(' | ')}`]
  } catch (error) {
    return unsaved(messageOf(error))
  }
}
