import { costText } from '../../core/ledger'
import type { UserMode } from '../../core/permission'
import { count, formatTokens } from '../../core/text'
import type { Status } from '../../runtime'
import { cut, wrapItems } from '../text/layout'
import { type Line, span } from '../text/line'
import type { Style } from '../text/theme'

const CROWDED = 0.8

const MODES: Record<UserMode, [string, Style]> = {
  default: ['default mode', 'dim'],
  acceptEdits: ['accept edits', 'success'],
  plan: ['plan mode', 'code'],
  auto: ['auto mode', 'warning'],
  dontAsk: ['never asks', 'warning'],
  bypassPermissions: ['permissions bypassed', 'error'],
}

interface Background {
  /** How many tasks there are besides children. */
  tasks: number
  /** The key that lists it all. */
  key: string
}

function backgroundItems({ jobs, agents }: Status, { tasks, key }: Background): Line[] {
  const counts = Object.entries({ agent: agents.length, task: tasks, job: jobs.length }).flatMap(([noun, number]) =>
    number > 0 ? count(number, noun) : [],
  )
  const way = agents.length > 0 && !key.startsWith('(') ? key : '/tasks'
  return counts.length > 0 ? [[span(`${counts.join(', ')} (${way})`, 'accent')]] : []
}

function contextItem({ used, window }: Status['context']): Line {
  if (!window) return [span(`${formatTokens(used)} tokens`, 'dim')]
  return [span(`${Math.round((used * 100) / window)}% context`, used > window * CROWDED ? 'warning' : 'dim')]
}

/** The user's own lines replace it, but for a mode that they must not overlook. */
export function footerLines(
  status: Status,
  background: Background,
  own: readonly Line[] | undefined,
  width: number,
): Line[] {
  const { model, effort, mode, sandbox, context, spent, branch } = status
  const modeItem = [span(...MODES[mode])]
  const jobItems = backgroundItems(status, background)
  if (own)
    return [
      ...own.map((line) => cut(line, width)),
      ...wrapItems([...(mode === 'default' ? [] : [modeItem]), ...jobItems], width),
    ]
  const cost = costText(spent)
  return wrapItems(
    [
      [span([model.name.replace(/^claude-/, ''), effort].filter(Boolean).join(' '), 'dim')],
      modeItem,
      [span(`sandbox ${sandbox}`, sandbox === 'unavailable' ? 'error' : 'dim')],
      contextItem(context),
      [span(cost === 'unknown' ? 'cost unknown' : cost, 'dim')],
      ...(branch ? [[span(branch, 'dim')]] : []),
      ...jobItems,
    ],
    width,
  )
}
