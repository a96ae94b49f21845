/** What is printed when a session opens and when it closes. */
import { version } from '../../../package.json'
import type { Entry } from '../../core/entry'
import type { JobInfo } from '../../core/event'
import { count, listOf } from '../../core/text'
import type { Session } from '../../runtime'
import { remark } from '../remark'
import { wrapItems } from '../text/layout'
import { BLANK, type Drawing, span } from '../text/line'
import type { Viewing } from './calls'
import { replay } from './feed'

/** Past this many, a resume goes back no further than to the prompt that it has reached. */
const REPLAYED_ENTRIES = 60
const MOST_REPLAYED = 300

function recentEntries(session: Session): { entries: Entry[]; isAll: boolean } {
  const entries: Entry[] = []
  for (const entry of session.history()) {
    const isEnough = entries.length >= REPLAYED_ENTRIES && entries.at(-1)?.kind === 'user'
    if (isEnough || entries.length >= MOST_REPLAYED) return { entries: entries.reverse(), isAll: false }
    entries.push(entry)
  }
  return { entries: entries.reverse(), isAll: true }
}

export function opening(session: Session, viewing: Viewing): Drawing {
  const { entries, isAll } = recentEntries(session)
  const { name } = session.status()
  const facts = [viewing.shorten(session.cwd), ...(name ? [name] : []), '/help for keys and commands']
  const title = [span('Latigo', 'accent', 'bold'), span(` ${version}`, 'dim')]
  return (width) => [
    BLANK,
    ...wrapItems([title, ...facts.map((fact) => [span(fact, 'dim')])], width),
    ...(isAll ? [] : remark(`… earlier turns (${viewing.unfoldKey})`)(width)),
    ...replay(entries, viewing)(width),
  ]
}

export function closing(session: Session, tasks: ReturnType<Session['tasks']>, stopped: readonly JobInfo[]): Drawing {
  const notes = stopped.map(({ id, description }) =>
    remark(`Background job ${id} (${description}) was stopped.`, 'warning'),
  )
  const named = listOf(
    tasks.map(({ description }) => description),
    5,
  )
  if (tasks.length > 0)
    notes.push(remark(`Leaving stopped ${count(tasks.length, 'background task')}: ${named}.`, 'warning'))
  const command = [BLANK, [span('To carry on with this session:', 'dim')], [span(`latigo --resume ${session.id}`)]]
  const isStored = session.isStored()
  return (width) => [...notes.flatMap((note) => note(width)), ...(isStored ? command : [])]
}
