import { type Command, Option } from 'commander'
import { isObject, type JsonObject, parseJson } from '../../core/content'
import { variable } from '../../core/env'
import { UserError } from '../../core/errors'
import { escaped } from '../../core/inert'
import { readSecret } from '../../host/secret-input'
import { loadMcpAdmin } from '../../runtime'
import { addOptions, type ExtensionFlags, extensionOptions, settingsOptions } from '../flags'
import { extensionRequest } from '../options'
import { repeated } from '../values'
import type { Context } from './index'
import { addServe } from './mcp-serve'

type Scope = 'local' | 'project' | 'user'

interface AddFlags extends ExtensionFlags {
  scope: Scope
  transport?: string
  env?: string[]
  header?: string[]
  clientId?: string
  clientSecret?: true
  callbackPort?: string
}

const scopeOption = () =>
  new Option(
    '-s, --scope <scope>',
    'local is yours in this project, project is shared, user is yours everywhere',
  ).choices(['local', 'project', 'user'])

/** The message does not quote the text, which may be a key. */
function pairs(texts: string[], separator: string, how: string): Record<string, string> {
  return Object.fromEntries(
    texts.map((text) => {
      const at = text.indexOf(separator)
      if (at < 1) throw new UserError(`Write ${how}, once for each.`)
      return [text.slice(0, at).trim(), separator === ':' ? text.slice(at + 1).trim() : text.slice(at + 1)]
    }),
  )
}

/** Claude Code takes several after one -e. It is -1 if the words are all variables. */
const variablesAhead = (words: string[], { env }: AddFlags) =>
  env ? words.findIndex((word) => !/^\w+=/.test(word)) : 0

function entryOf(words: string[], flags: AddFlags): JsonObject {
  const more = variablesAhead(words, flags)
  const [target = '', ...args] = more < 0 ? [] : words.slice(more)
  const type = flags.transport ?? (/^wss?:\/\//i.test(target) ? 'ws' : /^https?:\/\//i.test(target) ? 'http' : 'stdio')
  const { env, header, clientId, clientSecret, callbackPort } = flags
  if (type === 'stdio') {
    if (header || clientId || clientSecret || callbackPort)
      throw new UserError('--header and the OAuth options are for a server at a URL.')
    return {
      type,
      command: target,
      args,
      ...(env && { env: pairs([...env, ...words.slice(0, more)], '=', '-e NAME=VALUE') }),
    }
  }
  if (env || args.length > 0) throw new UserError('A server at a URL takes no --env and no arguments. Use --header.')
  if (clientSecret && !clientId) throw new UserError('--client-secret needs --client-id.')
  const oauth = { ...(clientId && { clientId }), ...(callbackPort && { callbackPort: Number(callbackPort) }) }
  return {
    type,
    url: target,
    ...(header && { headers: pairs(header, ':', "-H 'Name: value'") }),
    ...(Object.keys(oauth).length > 0 && { oauth }),
  }
}

async function clientSecret({ out }: Context): Promise<string> {
  const secret =
    variable(process.env, 'MCP_CLIENT_SECRET') ?? (await readSecret('Paste the client secret (it is not shown): ', out))
  if (!secret?.trim()) throw new UserError('No secret was given, so nothing was changed.')
  return secret.trim()
}

export function addMcp(program: Command, context: Context): void {
  const { out, warn, fail, managedFolders } = context
  const mcp = program.command('mcp').description('manage MCP servers')
  const request = (flags: ExtensionFlags) => extensionRequest(flags, managedFolders)
  const say = (...lines: string[]) => out(`${lines.map(escaped).join('\n')}\n`)
  const show = ({ lines, isWell }: { lines: string[]; isWell: boolean }) => {
    say(...lines)
    if (!isWell) fail()
  }
  async function add(name: string, entry: JsonObject, flags: AddFlags): Promise<void> {
    const secret = flags.clientSecret && (await clientSecret(context))
    const file = await (await loadMcpAdmin()).add({ name, entry, scope: flags.scope, secret }, request(flags), warn)
    say(`Added ${name} to ${file} (${flags.scope}). To try it: latigo mcp get ${name}`)
  }

  mcp
    .command('add')
    .description('add a server; put -- ahead of a command that has options of its own')
    .argument('<name>')
    .argument('<command or url...>')
    .addOption(scopeOption().default('local'))
    .addOption(
      new Option('-t, --transport <transport>', 'by default, as the address suggests').choices([
        'stdio',
        'http',
        'sse',
        'ws',
      ]),
    )
    .option('-e, --env <NAME=VALUE>', 'a variable for the command; it can be repeated', repeated)
    .option('-H, --header <header>', "such as 'Authorization: Bearer …'; it can be repeated", repeated)
    .option('--client-id <id>', 'an OAuth client that you registered')
    .option('--client-secret', "ask for that client's secret, or take it from MCP_CLIENT_SECRET")
    .option('--callback-port <port>', 'the port in its redirect address')
    .action((first: string, others: string[], flags: AddFlags) => {
      const words = [first, ...others]
      // The variables of -e can come ahead of the name too.
      const at = Math.max(variablesAhead(words, flags), 0)
      return add(words[at] ?? first, entryOf(words.toSpliced(at, 1), flags), flags)
    })
  mcp
    .command('add-json')
    .description('add a server from its entry')
    .argument('<name>')
    .argument('<json>')
    .addOption(scopeOption().default('local'))
    .action((name: string, json: string, flags: AddFlags) => {
      const entry = parseJson(json)
      if (!isObject(entry)) throw new UserError(`Give one JSON object, such as '{"command": "my-server"}'.`)
      return add(name, entry, flags)
    })
  mcp
    .command('remove')
    .description('remove a server that was added here')
    .argument('<name>')
    .addOption(scopeOption())
    .action(async (name: string, flags: ExtensionFlags & { scope?: Scope }) =>
      say(`Removed ${name} from ${await (await loadMcpAdmin()).remove(name, flags.scope, request(flags), warn)}.`),
    )
  const readers = [
    mcp
      .command('list')
      .description('connect to each server, and say how it went')
      .action(async (flags: ExtensionFlags) => show(await (await loadMcpAdmin()).list(request(flags), warn))),
    mcp
      .command('get')
      .description("show a server's entry, tools and log")
      .argument('<name>')
      .action(async (name: string, flags: ExtensionFlags) =>
        show(await (await loadMcpAdmin()).get(name, request(flags), warn)),
      ),
    mcp
      .command('login')
      .description('log in to a server, in the browser')
      .argument('<name>')
      .action(async (name: string, flags: ExtensionFlags) => {
        const visit = (page: string, isOpened: boolean) =>
          say(isOpened ? 'If no browser opens, visit this page to log in:' : 'Visit this page to log in:', page)
        show(await (await loadMcpAdmin()).login(name, request(flags), warn, visit))
      }),
    mcp
      .command('logout')
      .description("forget a server's tokens")
      .argument('<name>')
      .action(async (name: string, flags: ExtensionFlags) => {
        const wasIn = await (await loadMcpAdmin()).logout(name, request(flags), warn)
        say(
          wasIn
            ? `Forgot the tokens for ${name}. They stay valid until you revoke them there.`
            : `You are not logged in to ${name}.`,
        )
      }),
  ]
  for (const command of readers) addOptions(command, ...settingsOptions(), ...extensionOptions())
  addServe(mcp, context)
}
