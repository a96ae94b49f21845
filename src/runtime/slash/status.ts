/** `/status`. */

import { version } from '../../../package.json'
import { costText } from '../../core/ledger'
import { count, formatTokens } from '../../core/text'
import { shortPath } from './saving'
import type { Workings } from './workings'

export function answer(workings: Workings): string {
  const { place, gate, store, log, lineup } = workings
  const { model, effort, mode, sandbox, context, spent, branch, name, folders, jobs } = workings.status()
  const window = context.window ? ` of ${formatTokens(context.window)}` : ''
  const rows: Record<string, string | undefined | readonly string[]> = {
    Latigo: version,
    Session: place.id,
    Name: name,
    Folder: [gate.folder(), ...folders],
    Trusted: store.isTrusted() ? 'yes' : 'no',
    Branch: branch,
    Agent: workings.definition?.name,
    Model: model.id,
    Fallback: lineup
      .chosen()
      .routes.slice(1)
      .map((route) => route.model.id),
    Effort: effort,
    Mode: mode,
    Sandbox: sandbox,
    Context: `${formatTokens(context.used)}${window} tokens`,
    Cost: `${costText(spent)}, in ${count(spent.requests, 'request')}`,
    Jobs: jobs.length > 0 ? `${jobs.length} running` : undefined,
    Settings: [...new Set(store.current.applied.map(({ source }) => shortPath(workings, source.file)))],
    Log: log.isStored() ? shortPath(workings, place.log) : undefined,
  }
  return Object.entries(rows)
    .flatMap(([label, values = []]) => [values].flat().map((value, at) => (at ? '' : label).padEnd(10) + value))
    .join('\n')
}
