/** Gets a conversation ready for compaction, and restates what its dropped steps had set up. */
import { type Conversation, withoutThinking } from '../../core/conversation'
import { type Notice, notice } from '../../core/entry'
import { type Item, isReply, item, itemsOf } from '../items'

const CARRIED = 'carried'

/**
 * A prompt is finished once a reply without calls has come, and after that another prompt or nothing. It is marked, since
 * that reply may not stay. Notices that later ones replace are left out.
 */
export function prepare({ messages, pinned, isMidTurn }: Conversation): Item[] {
  let isFinished = false
  let isAtRest = !isMidTurn
  const topics = new Set<string>()
  const newestFirst = itemsOf(messages.map(withoutThinking), pinned).reverse()
  const kept = newestFirst.flatMap((each) => {
    const { head } = each
    if (head.kind === 'notice') {
      const isReplaced = head.topic === CARRIED || (head.standing && topics.has(head.topic))
      topics.add(head.topic)
      isAtRest &&= !head.prolongsTurn
      return isReplaced ? [] : [each]
    }
    if (isReply(each)) isFinished ||= isAtRest && each.results.length === 0
    isAtRest = head.kind === 'user'
    return head.kind === 'user' && isFinished ? [{ ...each, head: { ...head, finished: true } }] : [each]
  })
  return kept.reverse()
}

/** `others` are paragraphs from outside the conversation, such as the plan and the running jobs. */
export function carriedNotice({ todos, recentFiles }: Conversation, others: readonly string[]): Notice | undefined {
  const files = [...recentFiles].reverse()
  const paragraphs = [
    ...others,
    ...(todos.length > 0
      ? [`Your task list:\n${todos.map((todo) => `- [${todo.status}] ${todo.content}`).join('\n')}`]
      : []),
    ...(files.length > 0
      ? [`Files that you used last, newest first: ${files.join(', ')}. Read one again before you rely on it.`]
      : []),
  ]
  const label = 'the plan, task list, jobs and recent files'
  return paragraphs.length > 0 ? { ...notice(CARRIED, paragraphs.join('\n\n')), label } : undefined
}

/** Behind the last step, so that a prompt which is waiting stays last. */
export function withCarried(items: readonly Item[], carried: Notice | undefined): Item[] {
  const waiting = items.findLastIndex(({ head }) => head.kind !== 'user' || head.finished) + 1
  const isIntroduced = waiting < items.length && !items.some(isReply)
  return carried ? items.toSpliced(Math.max(waiting - Number(isIntroduced), 0), 0, item(carried)) : [...items]
}
