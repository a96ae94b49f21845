import type { Command } from 'commander'
import { escaped } from '../../core/inert'
import { jsonLine } from './format'
import type { Context } from './index'

const load = () => import('../../gateway/http/commands')

function columns(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0))
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(width(column))).join('  ')
  return rows.map((row) => `${escaped(line(row)).trimEnd()}\n`).join('')
}

export function addAccess(gateway: Command, { out, fail }: Context): void {
  const { env } = process
  const print = (line: string) => out(`${line}\n`)

  gateway
    .command('status')
    .description('show the health of each part; exits 1 unless all are well')
    .option('--json', 'as JSON')
    .action(async ({ json }: { json?: true }) => {
      const status = await (await load()).status(env)
      if (json) out(jsonLine(status))
      else out(columns(status.parts.map(({ part, isWell, detail }) => [part, isWell ? 'well' : 'unwell', detail])))
      if (!status.isWell) fail()
    })

  gateway
    .command('link')
    .description('print a link that signs one browser in')
    .argument('[name]', "with this token's rights, and not the owner's")
    .action(async (name?: string) => print((await load()).link(env, name)))

  const token = gateway.command('token').description("manage the API's tokens")
  token
    .command('create')
    .description('print a new token, which is never shown again')
    .argument('<name>')
    .option('--scope <scope>', 'read, chat, approve or admin; each includes those before it', 'chat')
    .action(async (name: string, { scope }: { scope: string }) => print((await load()).createToken(env, name, scope)))
  token
    .command('list')
    .description('show their names and scopes')
    .option('--json', 'as JSON')
    .action(async ({ json }: { json?: true }) => {
      const tokens = (await load()).listTokens(env)
      if (json) out(jsonLine(tokens))
      else out(columns(tokens.map(Object.values)) || 'There are no tokens yet.\n')
    })
  token
    .command('rotate')
    .description('revoke a token, and print one in its place')
    .argument('<name>')
    .action(async (name: string) => print((await load()).rotateToken(env, name)))
  token
    .command('revoke')
    .description('end a token, with its sockets and its sign-ins')
    .argument('<name>')
    .action(async (name: string) => {
      const { revokeToken } = await load()
      revokeToken(env, name)
      print(`Revoked ${name}.`)
    })
}
