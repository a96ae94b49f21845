import type { Command } from 'commander'
import { inert } from '../../../core/inert'
import { type Block, type CallBlock, loadSessions } from '../../../runtime'
import { permissionRequest } from '../../options'
import { inertLine, localTime } from '../format'
import type { Context } from '../index'

const DIFF_LINES_SHOWN = 20

/** All of a session's own text is indented or on one line, so that none can pass for a prompt's number or a receipt. */
const indented = (lines: string[], margin: string) =>
  lines.flatMap((text) => text.split('\n')).map((line) => (margin + line).trimEnd())

function callLines({ tool, subject, decision, trouble, diffs = [], changed }: CallBlock): string[] {
  const all = diffs.flatMap(({ path, lines }) => (diffs.length > 1 ? [path, ...lines] : lines))
  const details = [
    ...(decision?.verdict === 'deny' ? [decision.reason] : []),
    ...all.slice(0, DIFF_LINES_SHOWN),
    ...(all.length > DIFF_LINES_SHOWN ? [`… and ${all.length - DIFF_LINES_SHOWN} more lines`] : []),
    ...(diffs.length > 0 ? [] : changed),
  ]
  return [`* ${inertLine(`${tool} ${subject}`)}${trouble ? ` (${trouble})` : ''}`, ...indented(details, '    ')]
}

export function linesOf(block: Block): string[] {
  switch (block.type) {
    case 'prompt':
      return ['', `Prompt ${block.number}, ${localTime(block.time)}`, ...indented([block.text], '> '), '']
    case 'reply':
      return indented([block.text], '  ')
    case 'note':
      return [`-- ${inertLine(block.text)}`]
    case 'receipt':
      return ['Receipt', ...indented(block.lines, '    ')]
    case 'call':
      return callLines(block)
  }
}

export function addShow(sessions: Command, { out, managedFolders }: Context): void {
  sessions
    .command('show')
    .description('read a session, even while it runs')
    .argument('[session]', "its id or name; by default, this folder's latest")
    .option('--child <agent>', 'read one of its agents, by id or name')
    .action(async (key: string | undefined, { child }: { child?: string }) => {
      const { maskedTranscriptOf } = await loadSessions()
      const { title, facts, blocks } = await maskedTranscriptOf(permissionRequest({}, managedFolders), key, child)
      const head = [['Title', title], ...facts].map(([label, value]) => inertLine(`${label}: ${value}`))
      out(inert(`${[...head, ...blocks.flatMap(linesOf)].join('\n')}\n`))
    })
}
