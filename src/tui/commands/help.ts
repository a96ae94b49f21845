import type { CommandInfo } from '../../core/command'
import type { Display } from '../display'
import type { Action } from '../input/keymap'
import { padded, wrap } from '../text/layout'
import { BLANK, type Drawing, type Line, span, widthOf } from '../text/line'

const LEAST_TEXT_WIDTH = 30

const ACTIONS: [Action, string][] = [
  ['chat:cancel', 'interrupt; twice, clear the draft or go back'],
  ['chat:cycleMode', 'next permission mode'],
  ['chat:newline', 'new line; \\ and enter works on any terminal'],
  ['history:previous', 'earlier prompts, or edit what is queued'],
  ['history:search', 'search earlier prompts'],
  ['chat:externalEditor', 'write in your own editor'],
  ['chat:imagePaste', 'paste an image'],
  ['chat:stash', 'put the draft aside'],
  ['app:toggleTranscript', 'the whole transcript, with search'],
  ['app:toggleTodos', 'show or hide the task list'],
  ['task:background', 'move the running command to the background'],
  ['task:list', 'open or stop an agent, or other background work'],
  ['app:exit', 'exit'],
]

function table(title: string, rows: string[][], width: number): Line[] {
  const terms = rows.map(([term = '']) => [span(`  ${term}  `, 'code')])
  const column = Math.max(...terms.map(widthOf))
  const isRoomy = width - column >= LEAST_TEXT_WIDTH
  const lines = rows.flatMap(([, text = ''], at) => {
    const term = terms[at] ?? []
    return isRoomy
      ? wrap([span(text)], width, padded(term, column))
      : [term, ...wrap([span(text)], width, [span('    ')])]
  })
  return [BLANK, [span(title, 'bold')], ...lines]
}

export function help(commands: readonly CommandInfo[], { keyFor }: Display): Drawing {
  const keys = [
    ['@', 'name a file'],
    ['!', 'run a shell command yourself'],
    ...ACTIONS.map(([action, text]) => [keyFor(action), text]).filter(([key]) => !key?.startsWith('(')),
  ]
  const rows = commands.map(({ names, summary }) => [`/${names[0]}`, summary])
  return (width) => [...table('Commands', rows, width), ...table('Keys', keys, width)]
}
