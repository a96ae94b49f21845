/** The commands for sessions that were started with `--bg`. */
import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Command } from 'commander'
import { messageOf, UserError } from '../../core/errors'
import { shortened } from '../../core/text'
import { userHome } from '../../host/app'
import { findRun, isOver, type Run, readRun, removeRun, runIds, stopRun, waitForEnd } from '../../host/background/runs'
import { isTerminal } from '../../host/stdio'
import { parseFlags } from '../flags'
import { terminalOptions } from '../options'
import { inertLine, jsonLine, jsonOption, localTime } from './format'
import type { Context } from './index'

const FOLLOW_MS = 200
/** A process that is killed can lose its socket a moment ahead of its lock. */
const DYING_MS = 1000
const ID = ['<id or name>', "from latigo agents; an id's first characters will do"] as const

const stateOf = ({ state, detail }: Run) =>
  inertLine(detail ? `${state}${state === 'waiting' ? ' for' : ':'} ${detail}` : state)

const runJson = (run: Run) => ({
  id: run.id,
  name: run.name || null,
  state: run.state,
  waiting_for: run.state === 'waiting' ? run.detail : null,
  error: run.state === 'failed' ? run.detail : null,
  session_id: run.session,
  cwd: run.cwd,
  prompt: run.title,
  started: run.started,
  pid: isOver(run) ? null : run.pid,
})

function runLines(run: Run): string {
  const folder = inertLine(shortened(run.cwd, { cwd: '\0', home: userHome(process.env) }))
  const title = inertLine(run.name ? `[${run.name}] ${run.title}` : run.title, 60)
  const cells = [inertLine(run.id), run.state.padEnd(7), localTime(run.started), folder, title]
  return `${cells.join('  ').trimEnd()}\n${run.detail ? `          ${stateOf(run)}\n` : ''}`
}

function list({ json }: { json?: true }, { out, warn }: Context): void {
  const runs = runIds(process.env).flatMap((id) => {
    try {
      return readRun(process.env, id)
    } catch (error) {
      warn(messageOf(error))
      return []
    }
  })
  runs.sort((a, b) => b.started.localeCompare(a.started))
  if (json) out(jsonLine(runs.map(runJson)))
  else out(runs.map(runLines).join('') || 'There are no background sessions. Start one with: latigo --bg "PROMPT"\n')
}

async function logs(id: string, follows: boolean, { out }: Context): Promise<void> {
  const { followLog } = await import('../../tui/background/logs')
  let shown: { log: string; more(): void } | undefined
  for (let said = ''; ; await sleep(FOLLOW_MS)) {
    // Ahead of the log, so that a run which is over has nothing left unshown.
    const run = readRun(process.env, id)
    if (shown?.log !== run.log) shown = { log: run.log, more: followLog(run.log, out) }
    shown.more()
    const state = stateOf(run)
    if (state !== said && !(follows && run.state === 'working')) out(`\n-- ${state}\n`)
    if (!follows || isOver(run)) return
    said = state
  }
}

async function resume(run: Run, args: string[], context: Context): Promise<void> {
  const { flags, words } = parseFlags([...args, '--resume', run.session], context)
  if (!existsSync(run.cwd))
    throw new UserError(`${run.id} ran in ${run.cwd}, which is gone. To read it: latigo logs ${run.id}`)
  process.chdir(run.cwd)
  await waitForEnd(process.env, run.id)
  const options = terminalOptions(flags, context.managedFolders)
  // The user may believe that it still runs, and under its restrictions.
  context.warn(`${run.id} has ended. Its session resumes here, without the flags that it was started with.`)
  const { runTerminal } = await import('../../tui')
  if ((await runTerminal({ options, prompt: words.join(' '), isPlain: !!flags.plain, picks: false })) !== 0)
    context.fail()
}

async function attach(key: string, args: string[], isPlain: boolean, context: Context): Promise<void> {
  const { env } = process
  // Every command that a session starts carries this marker, and so does all that the command starts.
  if (Object.keys(env).some((name) => name.startsWith('LATIGO_RUN_')))
    throw new UserError("Only the user can attach, and not an agent's command. Run it in a terminal of your own.")
  const run = readRun(env, findRun(env, key))
  const { id } = run
  if (!isTerminal()) throw new UserError(`latigo attach needs a terminal. To read along: latigo logs ${id} -f`)
  const carryOn = () => resume(run, isPlain ? [...args, '--plain'] : args, context)
  if (isOver(run)) return carryOn()
  if (args.length > 0) throw new UserError(`${id} is running, and keeps the options that it was started with.`)
  const isParted = await (await import('../../tui/background/attach')).attach(run, env, isPlain).catch((error) => {
    if (isOver(readRun(env, id))) return undefined
    throw new UserError(`Cannot reach ${id}: ${messageOf(error)}. After latigo stop ${id}, attach resumes its session.`)
  })
  if (isParted === undefined) return carryOn()
  if (!isParted) await waitForEnd(env, id, DYING_MS)
  const now = readRun(env, id)
  const news = isOver(now)
    ? `${id} has ended (${stateOf(now)})`
    : isParted
      ? `Detached from ${id}`
      : `Cut off from ${id}`
  context.out(`${news}. To come back: latigo attach ${id}\n`)
  if (!isParted) context.fail()
}

export function addBackground(program: Command, context: Context): void {
  const idOf = (key: string) => findRun(process.env, key)
  program
    .command('agents')
    .description('list the sessions that were started with --bg, newest first')
    .addOption(jsonOption())
    .option('--all', 'include those that have ended, as is done anyway')
    .action((flags) => list(flags, context))
  program
    .command('attach')
    .description('watch and answer a background session, or resume one that has ended')
    .argument(...ID)
    .argument('[options...]', "for one that has ended, any of latigo's own")
    .option('--plain', 'for screen readers: lines are only added, and nothing is redrawn')
    .allowUnknownOption()
    .action((key: string, args: string[], { plain }) => attach(key, args, !!plain, context))
  program
    .command('logs')
    .description('print what a background session has done')
    .argument(...ID)
    .option('-f, --follow', 'go on until it ends')
    .action((key: string, { follow }) => logs(idOf(key), !!follow, context))
  program
    .command('stop')
    .alias('kill')
    .description('end a background session, with its commands and children')
    .argument(...ID)
    .action(async (key: string) => {
      const id = idOf(key)
      context.out((await stopRun(process.env, id)) ? `Stopped ${id}.\n` : `${id} had ended already.\n`)
    })
  program
    .command('rm')
    .description('take a background session that has ended off the list')
    .argument(...ID)
    .action(async (key: string) => {
      const id = idOf(key)
      await removeRun(process.env, id)
      context.out(`Removed ${id}. Its conversation stays; see latigo sessions list.\n`)
    })
}
