import type { Command } from 'commander'
import { loadSessions } from '../../../runtime'
import { inertLine, jsonLine, jsonOption } from '../format'
import type { Context } from '../index'
import { allOption, DEFAULT_LIMIT, type ListFlags, limitOption, reachOf, sessionJson, sessionLine } from './common'

export function addSearch(sessions: Command, { out, warn }: Context): void {
  sessions
    .command('search')
    .description('find the sessions with a name, prompt, reply, call or result that has all these words')
    .argument('<words...>', 'plain text; put -- ahead of a word that starts with a dash')
    .addOption(allOption())
    .addOption(limitOption(String(DEFAULT_LIMIT)))
    .addOption(jsonOption())
    .action(async (words: string[], flags: ListFlags) => {
      const { search } = await loadSessions()
      const limit = flags.limit ?? DEFAULT_LIMIT
      const { hits, total, problems } = await search(reachOf(flags), words.join(' '), limit)
      for (const problem of problems) warn(`Not searched: ${problem}`)
      if (flags.json) return out(jsonLine(hits.map(({ session, ...found }) => ({ ...sessionJson(session), ...found }))))
      const lines = hits.flatMap(({ session, snippets }) => [
        sessionLine(session, flags),
        ...snippets.map(({ kind, text }) => `  ${kind.padEnd(6)}  ${inertLine(text)}\n`),
      ])
      out(lines.join(''))
      if (total > hits.length) out(`For all ${total}, add --limit ${total}.\n`)
      if (total === 0)
        out(flags.all ? 'Nothing matches.\n' : 'Nothing matches here. To search every folder, add --all.\n')
    })
}
