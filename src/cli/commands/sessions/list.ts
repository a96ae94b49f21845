import type { Command } from 'commander'
import { UserError } from '../../../core/errors'
import { loadSessions } from '../../../runtime'
import { inertLine, jsonLine, jsonOption, localTime } from '../format'
import type { Context } from '../index'
import { allOption, DEFAULT_LIMIT, type ListFlags, limitOption, reachOf, sessionJson, sessionLine } from './common'

const listLimitOption = () => limitOption(`${DEFAULT_LIMIT}, or all with --json`)
const limitOf = ({ limit, json }: ListFlags) => limit ?? (json ? Infinity : DEFAULT_LIMIT)

export function addList(sessions: Command, { out }: Context): void {
  sessions
    .command('list', { isDefault: true })
    .description("list this folder's sessions, newest first")
    .addOption(allOption())
    .addOption(listLimitOption())
    .addOption(jsonOption())
    // As the default, it is also given any mistyped command.
    .allowExcessArguments()
    .action(async (flags: ListFlags, { args: [stray] }: Command) => {
      if (stray !== undefined) {
        const known = sessions.commands.map((command) => command.name()).join(', ')
        throw new UserError(`latigo sessions has no "${stray}" command; its commands are ${known}.`)
      }
      const listed = (await loadSessions()).listSessions(reachOf(flags), limitOf(flags))
      if (flags.json) return out(jsonLine(listed.sessions.map(sessionJson)))
      out(listed.sessions.map((session) => sessionLine(session, flags)).join(''))
      if (listed.total > listed.sessions.length) out(`For all ${listed.total}, add --limit ${listed.total}.\n`)
      if (listed.total === 0)
        out(flags.all ? 'There are no sessions.\n' : "This folder has no sessions. For every folder's, add --all.\n")
    })
}

export function addHistory(sessions: Command, { out }: Context): void {
  sessions
    .command('history')
    .description('list the prompts that you sent in this folder, newest first')
    .addOption(allOption())
    .addOption(listLimitOption())
    .addOption(jsonOption())
    .action(async (flags: ListFlags) => {
      const prompts = (await loadSessions()).promptHistory(reachOf(flags), limitOf(flags))
      if (flags.json)
        return out(jsonLine(prompts.map(({ text, cwd, session, time }) => ({ text, cwd, session_id: session, time }))))
      const lines = prompts.map(({ text, cwd, session, time }) => {
        const cells = [session.slice(0, 8), localTime(time), ...(flags.all ? [cwd] : []), text]
        return `${cells.map((cell) => inertLine(cell, 100)).join('  ')}\n`
      })
      out(lines.join('') || 'There are no prompts yet.\n')
    })
}
