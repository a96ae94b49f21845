import type { Command } from 'commander'
import { UserError } from '../../../core/errors'
import { loadSessions } from '../../../runtime'
import type { Context } from '../index'
import * as common from './common'

const limitOption = () => common.limitOption(`${common.DEFAULT_LIMIT}, or all with --json`)
const limitOf = ({ limit, json }: common.ListFlags) => limit ?? (json ? Infinity : common.DEFAULT_LIMIT)

export function addList(sessions: Command, { out }: Context): void {
  sessions
    .command('list', { isDefault: true })
    .description("list this folder's sessions, newest first")
    .addOption(common.allOption())
    .addOption(limitOption())
    .addOption(common.jsonOption())
    // As the default, it is also given any mistyped command.
    .allowExcessArguments()
    .action(async (flags: common.ListFlags, { args: [stray] }: Command) => {
      if (stray !== undefined) {
        const known = sessions.commands.map((command) => command.name()).join(', ')
        throw new UserError(`latigo sessions has no "${stray}" command; its commands are ${known}.`)
      }
      const listed = (await loadSessions()).listSessions(common.reachOf(flags), limitOf(flags))
      if (flags.json) return out(common.jsonLine(listed.sessions.map(common.sessionJson)))
      out(listed.sessions.map((session) => common.sessionLine(session, flags)).join(''))
      if (listed.total > listed.sessions.length) out(`For all ${listed.total}, add --limit ${listed.total}.\n`)
      if (listed.total === 0)
        out(flags.all ? 'There are no sessions.\n' : "This folder has no sessions. For every folder's, add --all.\n")
    })
}

export function addHistory(sessions: Command, { out }: Context): void {
  sessions
    .command('history')
    .description('list the prompts that you sent in this folder, newest first')
    .addOption(common.allOption())
    .addOption(limitOption())
    .addOption(common.jsonOption())
    .action(async (flags: common.ListFlags) => {
      const prompts = (await loadSessions()).promptHistory(common.reachOf(flags), limitOf(flags))
      if (flags.json)
        return out(
          common.jsonLine(prompts.map(({ text, cwd, session, time }) => ({ text, cwd, session_id: session, time }))),
        )
      const lines = prompts.map(({ text, cwd, session, time }) => {
        const cells = [session.slice(0, 8), common.localTime(time), ...(flags.all ? [cwd] : []), text]
        return `${cells.map((cell) => common.oneLine(cell, 100)).join('  ')}\n`
      })
      out(lines.join('') || 'There are no prompts yet.\n')
    })
}
