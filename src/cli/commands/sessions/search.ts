import type { Command } from 'commander'
import { loadSessions } from '../../../runtime'
import type { Context } from '../index'
import * as common from './common'

export function addSearch(sessions: Command, { out, warn }: Context): void {
  sessions
    .command('search')
    .description('find the sessions with a name, prompt, reply, call or result that has all these words')
    .argument('<words...>', 'plain text; put -- ahead of a word that starts with a dash')
    .addOption(common.allOption())
    .addOption(common.limitOption(String(common.DEFAULT_LIMIT)))
    .addOption(common.jsonOption())
    .action(async (words: string[], flags: common.ListFlags) => {
      const { search } = await loadSessions()
      const limit = flags.limit ?? common.DEFAULT_LIMIT
      const { hits, total, problems } = await search(common.reachOf(flags), words.join(' '), limit)
      for (const problem of problems) warn(`Not searched: ${problem}`)
      if (flags.json)
        return out(common.jsonLine(hits.map(({ session, ...found }) => ({ ...common.sessionJson(session), ...found }))))
      const lines = hits.flatMap(({ session, snippets }) => [
        common.sessionLine(session, flags),
        ...snippets.map(({ kind, text }) => `  ${kind.padEnd(6)}  ${common.oneLine(text)}\n`),
      ])
      out(lines.join(''))
      if (total > hits.length) out(`For all ${total}, add --limit ${total}.\n`)
      if (total === 0)
        out(flags.all ? 'Nothing matches.\n' : 'Nothing matches here. To search every folder, add --all.\n')
    })
}
