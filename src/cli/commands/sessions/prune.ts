import { type Command, InvalidArgumentError } from 'commander'
import { UserError } from '../../../core/errors'
import { count } from '../../../core/text'
import { loadSessions, type Pruning } from '../../../runtime'
import { confirm } from '../confirm'
import { inertLine, jsonLine, jsonOption } from '../format'
import type { Context } from '../index'
import { allOption, type ListFlags, reachOf, sessionJson, sessionLine } from './common'

interface Flags extends ListFlags {
  olderThan?: number
  dryRun?: true
  yes?: true
}

const HOURS: Record<string, number> = { h: 1, d: 24, w: 7 * 24 }

/** In milliseconds. There is no `m`, which could mean minutes or months. */
function age(value: string): number {
  const [, amount, unit = ''] = /^(\d+)([hdw])$/.exec(value) ?? []
  if (!HOURS[unit]) throw new InvalidArgumentError('It must be in hours, days or weeks, such as 12h, 30d or 8w.')
  return Number(amount) * HOURS[unit] * 3_600_000
}

function checkUse(keys: string[], { olderThan, all, json, yes, dryRun }: Flags): void {
  if (keys.length === 0 && olderThan === undefined)
    throw new UserError('Say which sessions to prune: give their ids or names, or an age, as in --older-than 30d.')
  if (keys.length > 0 && (olderThan !== undefined || all))
    throw new UserError('Give either ids and names, or --older-than with or without --all, but not both.')
  if (json && !yes && !dryRun) throw new UserError('With --json there is no question, so add --yes or --dry-run.')
}

const isGoing = ({ obstacle }: Pruning) => !obstacle

const skippedLine = ({ id, obstacle = '' }: Pruning) => `Skipped ${id}: ${inertLine(obstacle)}\n`

function previewText(chosen: Pruning[], flags: Flags): string {
  const going = chosen.filter(isGoing).map((session) => sessionLine(session, flags))
  const skipped = chosen.filter((each) => !isGoing(each)).map(skippedLine)
  const head = `To be deleted for good, with their outputs, plans and lines of the prompt history:\n`
  return going.length > 0 ? [head, ...going, ...skipped].join('') : `${skipped.join('')}There is nothing to prune.\n`
}

const jsonOf = (sessions: Pruning[], status: string) =>
  jsonLine(
    sessions.map((each) => ({
      ...sessionJson(each),
      status: isGoing(each) ? status : 'skipped',
      reason: each.obstacle ?? null,
    })),
  )

export function addPrune(sessions: Command, context: Context): void {
  const { out, warn, fail } = context
  sessions
    .command('prune')
    .description('delete sessions, after a preview; nothing else ever does')
    .argument('[sessions...]', 'their ids or names')
    .option('--older-than <age>', "this folder's that were last used longer ago, such as 12h, 30d or 8w", age)
    .addOption(allOption())
    .option('--dry-run', 'only show the preview')
    .option('-y, --yes', 'do not ask')
    .addOption(jsonOption())
    .action(async (keys: string[], flags: Flags) => {
      checkUse(keys, flags)
      const { previewByAge, previewByKey, prune } = await loadSessions()
      const reach = reachOf(flags)
      const chosen = flags.olderThan === undefined ? previewByKey(reach, keys) : previewByAge(reach, flags.olderThan)
      const going = chosen.filter(isGoing)
      // A sweep by age expects to pass some over. A session that was named was meant to go.
      if (keys.length > 0 && going.length < chosen.length) fail()
      if (!flags.json) out(previewText(chosen, flags))
      if (flags.dryRun || going.length === 0) return flags.json && out(jsonOf(chosen, 'would_prune'))
      if (!flags.yes && !(await confirm(`Delete ${count(going.length, 'session')}?`, context)))
        return out('Nothing was deleted.\n')

      const results = await prune(reach.env, going, warn)
      const missed = results.filter((each) => !isGoing(each))
      if (missed.length > 0) fail()
      if (flags.json) return out(jsonOf([...results, ...chosen.filter((each) => !isGoing(each))], 'pruned'))
      out(`${missed.map(skippedLine).join('')}Deleted ${count(results.length - missed.length, 'session')}.\n`)
    })
}
