import { type Command, Option } from 'commander'
import type { CronAdmin } from '../../gateway/automation/admin'
import type { ShownRun, ShownSchedule } from '../../gateway/automation/shapes'
import { positive, wholePositive } from '../values'
import { inertLine, jsonLine, jsonOption, localTime } from './format'
import type { Context } from './index'

interface AddFlags {
  name?: string
  timeZone?: string
  agent?: string
  deliverTo?: string
  dailyBudgetUsd?: number
  once?: true
  json?: true
}

const CHANGES = [
  ['run', 'run a job now, even a paused one', 'Queued a run of'],
  ['pause', 'pause a job, hook:NAME or heartbeat:AGENT', 'Paused'],
  ['resume', 'resume one', 'Resumed'],
  ['delete', 'delete a job and its history', 'Deleted'],
] as const

const line = (...cells: (string | false | null)[]) =>
  `${cells.flatMap((cell) => (cell ? inertLine(cell, 300) : [])).join('  ')}\n`

const stateOf = ({ status, delivery }: ShownRun) => (delivery === 'none' ? status : `${status}, message ${delivery}`)

function jobLine({ id, name, cron, timeZone, next, isEnabled, isOwners, problem, deliverTo, lastRun }: ShownSchedule) {
  const nextThere = next && new Date(next).toLocaleString('sv-SE', { timeZone })
  const when = isEnabled ? (nextThere ? `next ${nextThere}` : 'done') : `paused${problem ? `: ${problem}` : ''}`
  const last = lastRun && `last run ${stateOf(lastRun)}`
  return line(
    id,
    name,
    `${cron} (${timeZone})`,
    when,
    deliverTo && `to ${deliverTo}`,
    !isOwners && "not the owner's",
    last,
  )
}

function runLine(run: ShownRun & { source: string }): string {
  const cost = run.costUsd === null ? 'cost unknown' : `$${run.costUsd.toFixed(4)}`
  return line(localTime(run.started), run.source, stateOf(run), cost, run.session?.slice(0, 8) ?? null, run.text)
}

export function addCron(program: Command, { out, warn }: Context): void {
  const cron = program.command('cron').description('schedule prompts for the gateway to run')
  async function print(words: (admin: CronAdmin) => string): Promise<void> {
    using admin = await (await import('../../gateway/automation/admin')).openCronAdmin(process.env)
    out(words(admin))
    if (!admin.isServed) warn('The gateway is not running, and nothing runs until it is. Start it with: latigo gateway')
  }

  cron
    .command('add')
    .description('add a job')
    .argument('<schedule>', `in quotes: "30 9 * * 1-5", @daily, "@every 90m" or 2027-03-01T09:30`)
    .argument('<prompt>', 'in quotes: what the agent is asked each time')
    .option('--name <name>', 'what to call it (default: the start of the prompt)')
    .option('--time-zone <zone>', "an IANA name, such as Europe/Berlin (default: this machine's)")
    .option('--agent <name>', 'who runs it (default: main)')
    .option('--deliver-to <address>', 'ACCOUNT:CHAT or a URL (default: only the history has the answer)')
    .option('--daily-budget-usd <dollars>', 'the most that it may spend in a day', positive)
    .option('--once', 'run it at the next match only')
    .addOption(new Option('--json', 'print the job as JSON'))
    .action((schedule: string, prompt: string, { once, json, ...flags }: AddFlags) =>
      print(({ add }) => {
        const job = add({ ...flags, cron: schedule, prompt, isRecurring: !once })
        return json ? jsonLine(job) : jobLine(job)
      }),
    )
  cron
    .command('list')
    .description('list the jobs, and whatever else is paused')
    .addOption(jsonOption())
    .action(({ json }: { json?: true }) =>
      print(({ list, otherPauses }) => {
        if (json) return jsonLine(list())
        const paused = otherPauses().map(([source, reason]) => line(source, `paused${reason && `: ${reason}`}`))
        return [...list().map(jobLine), ...paused].join('') || 'There are no jobs.\n'
      }),
    )
  cron
    .command('history')
    .description('list runs, newest first')
    .argument('[job]', 'its id or name, hook:NAME or heartbeat:AGENT (default: all)')
    .option('--limit <count>', 'at most this many', wholePositive, 20)
    .addOption(jsonOption())
    .action((id: string | undefined, { limit, json }: { limit: number; json?: true }) =>
      print(({ history }) => {
        const runs = history(id, limit)
        return json ? jsonLine(runs) : runs.map(runLine).join('') || 'There are no runs yet.\n'
      }),
    )
  for (const [name, description, done] of CHANGES)
    cron
      .command(name)
      .description(description)
      .argument('<job>', 'its id or name')
      .action((id: string) =>
        print((admin) => {
          admin[name](id)
          return line(`${done} ${id}.`)
        }),
      )
}
