/** What is said of stored runs: `/workflows`, and the news after a crash. */
import { readRun, runIds, type StoredRun } from '../../../agents/workflow/journal'
import { howToResume, summaryOf } from '../../../agents/workflow/outcome'
import { type Notice, notice } from '../../../core/entry'
import { messageOf } from '../../../core/errors'
import type { ExtensionInfo } from '../../../core/extension'
import { count } from '../../../core/text'
import type { Desk } from './desk'

function storedRuns({ folder, host }: Desk): StoredRun[] {
  const runs = runIds(folder).flatMap((id) => {
    try {
      return readRun(folder, id)
    } catch (error) {
      host.warn(messageOf(error))
      return []
    }
  })
  return runs.sort((a, b) => a.start.now - b.start.now)
}

/** By id. Asked before this process has started any. */
export const cutOffRuns = (desk: Desk): Map<string, Notice> =>
  new Map(
    storedRuns(desk)
      .filter(({ end }) => !end)
      .map(({ id, start }) => [
        id,
        notice(`workflow_${id}`, `Workflow ${id} (${start.name}) was cut off with an earlier run. ${howToResume(id)}.`),
      ]),
  )

function lineOf({ attempts }: Desk, { id, start, end, finished }: StoredRun): string {
  const attempt = attempts.get(id)
  const state = attempt?.isRunning()
    ? `running: ${summaryOf(attempt.outcome)}`
    : end
      ? `${end.status}: ${end.summary}`
      : `cut off: ${count(finished.length, 'agent')} finished`
  return `${id}  ${start.name}  ${state}`
}

export function overview(desk: Desk, saved: ExtensionInfo[], id: string): string {
  const section = (title: string, lines: string[]) => [title, ...lines.map((line) => `  ${line}`)].join('\n')
  if (id) {
    const run = readRun(desk.folder, id)
    const logs = desk.attempts.get(id)?.outcome.logs ?? run.end?.logs ?? []
    const parts = [lineOf(desk, run), section('Script:', run.start.script.trimEnd().split('\n'))]
    return [...parts, ...(logs.length > 0 ? [section('Log:', logs)] : [])].join('\n\n')
  }
  const files = saved.map(({ name, source, detail }) => `/${name}  ${source}${detail ? `  ${detail}` : ''}`)
  const runs = storedRuns(desk).map((run) => lineOf(desk, run))
  return [
    files.length > 0
      ? section('Saved workflows:', files)
      : 'No workflow is saved. Put one in .latigo/workflows/NAME.js.',
    runs.length > 0 ? section('Runs in this session:', runs) : 'None has run in this session.',
  ].join('\n\n')
}
