/** Why a turn began that no prompt began. */
import type { Notice } from './entry'
import type { Event } from './event'
import { listOf } from './text'

/** A fold over live events or stored entries. It names the cause once, just ahead of such a turn's first reply. */
export function watchWaking(): (event: Event) => string | undefined {
  /** What has come in since the last turn, until a prompt or a reply does. */
  let news: Notice[] | undefined

  return (event) => {
    if (event.kind === 'turn_end') news = []
    else if (event.kind === 'turn_start') news = event.command ? undefined : []
    else if (event.kind === 'user' || event.kind === 'tool_result') news = undefined
    else if (event.kind === 'notice' && !event.standing && !event.shell) news?.push(event)
    if (!news || (event.kind !== 'request' && event.kind !== 'assistant')) return undefined
    // Whatever woke it was queued, and so is behind the notices that lead every step.
    const last = news.at(-1)
    const names = news.flatMap(({ topic, label }) => (topic === last?.topic ? (label ?? `news (${topic})`) : []))
    news = undefined
    return last && listOf([...new Set(names)], 3)
  }
}

/** Without the tag that marks it for the model. */
export const noticeBody = ({ text }: Notice): string => text.replace(/^<notice[^\n]*\n|\n<\/notice>$/g, '')
