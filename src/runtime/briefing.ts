/** Gathers what the model must be told ahead of a step. */
import { dateNotice, foldersNotice, planModeNotice } from '../context/notices'
import type { Conversation } from '../core/conversation'
import type { Epoch, Fact, Notice } from '../core/entry'
import type { Host } from './extensions/ports'

/** Gives every notice that should hold now. It is asked before each step, so it must be quick, and may be asked twice. */
export type NoticeSource = (epoch: Epoch) => readonly Notice[] | Promise<readonly Notice[]>

/** What is due in the log ahead of a step: the turn's epoch, and any notice that is news. Asking changes nothing. */
export function briefing(
  conversation: Conversation,
  epochNow: () => Epoch,
  { gate, mask, self }: Pick<Host, 'gate' | 'mask' | 'self'>,
  sources: readonly NoticeSource[],
): () => Promise<Fact[]> {
  const isNews = ({ topic, text }: Notice) => conversation.notices.get(topic) !== text
  return async function brief() {
    const [logged, epoch] = [conversation.epoch, epochNow()]
    const holds = logged?.recipe === epoch.recipe && logged.model === epoch.model
    const notices = [dateNotice(new Date())]
    for (const source of sources) notices.push(...(await source(holds ? logged : epoch)))
    const folders = gate.policy().working.slice(1)
    if (folders.length > 0 || conversation.notices.has('folders')) notices.push(foldersNotice(folders))
    const isPlanning = gate.mode() === 'plan'
    if (isPlanning || conversation.notices.has('mode'))
      notices.push(planModeNotice(isPlanning, self ? undefined : gate.policy().planFile))
    // The log has a notice that holds a key with its mask, and in that form it may be no news.
    return [...(holds ? [] : [epoch]), ...mask.value(notices.filter(isNews)).filter(isNews)]
  }
}
