/** A goal lives in the log as a standing notice, and nowhere else. So compaction and resume keep it, and `/clear` ends it. */
import type { Conversation } from '../../core/conversation'
import { type Notice, standing } from '../../core/entry'

const TOPIC = 'goal'

/** Its first line may change. The rest is a stored format, which `goalIn` reads. */
export const goalNotice = (criteria: string): Notice =>
  standing(
    TOPIC,
    'your goal',
    `The user has set a goal. Work until it is met. Whenever you stop, a separate evaluator checks the work itself, and sends you back if something is missing. Never weaken a check to pass it. If the goal cannot be met, say why.\nCriteria:\n${criteria}`,
  )

/** `how` is one line, as in "was met". */
export const goalEnded = (how: string): Notice =>
  standing(TOPIC, 'the end of your goal', `The user's goal ${how}, and no longer applies.`)

/** The criteria of the goal that is set, if one is. */
export const goalIn = ({ notices }: Conversation): string | undefined =>
  /^[^\n]*\n[^\n]*\nCriteria:\n(.*)\n<\/notice>$/s.exec(notices.get(TOPIC) ?? '')?.[1]
