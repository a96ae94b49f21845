/** The whole conversation unfolded, down to what is under way at this moment. */
import type { Conversed } from '../../core/command'
import type { App } from '../commands/app'
import { markdown } from '../markdown'
import { wrapText } from '../text/layout'
import { BLANK, type Drawing } from '../text/line'
import { callHeading, commandLines, type Viewing } from './calls'
import { createFeed, replay } from './feed'
import { outputLines } from './output'
import { thought } from './reply'

export function transcript({ session, feed, viewing: folded, work }: App): Drawing {
  const viewing = { ...folded, isFull: true }
  const past = replay([...session.history()].reverse(), viewing)
  const { said, calls } = feed.unfinished()
  const tails = new Map(session.foreground().map(({ callId, tail }) => [callId, tail]))
  const command = work()?.command
  return (width) => {
    const output = (id: string) => outputLines(tails.get(id) ?? '', false, width, viewing)
    return [
      ...past(width),
      ...said.flatMap(({ type, text }) =>
        type === 'text' ? [BLANK, ...markdown(text)(width)] : thought(text, viewing)(width),
      ),
      ...calls.flatMap(([id, call]) => [BLANK, ...callHeading(call, 'accent', width, viewing), ...output(id)]),
      ...(command?.startsWith('!')
        ? [BLANK, ...commandLines(command.slice(1), '!', 'warning'), ...output('user')]
        : []),
    ]
  }
}

/** It opens at its end, so that is where it says whose it is. */
export function childTranscript({ title, entries }: Conversed, folded: Viewing): Drawing {
  const viewing = { ...folded, isFull: true }
  const drawings: Drawing[] = []
  const feed = createFeed((drawing) => drawings.push(drawing), viewing, false)
  for (const entry of entries) feed.take(entry)
  return (width) => [
    ...drawings.flatMap((drawing) => drawing(width)),
    ...feed.unfinished().calls.flatMap(([, call]) => [BLANK, ...callHeading(call, 'accent', width, viewing)]),
    BLANK,
    ...wrapText(title, width, ['accent', 'bold']),
  ]
}
