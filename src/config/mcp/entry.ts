/** One server's entry, as Claude Code's files spell it. */
import * as z from 'zod/mini'
import { isObject, type JsonObject } from '../../core/content'
import { type Env, LONGEST_TIMER_MS } from '../../core/env'
import type { Plugin } from '../../core/extension'
import type { Link } from '../../core/link'
import type { LocalAddress, RemoteAddress, ServerConfig } from '../../core/mcp'

const scalar = z.union([z.string(), z.number(), z.boolean()])
const [word, words] = [z.optional(z.string()), z.optional(z.record(z.string(), scalar))]

const ENTRY = z.object({
  type: word,
  command: word,
  args: z.optional(z.array(scalar)),
  env: words,
  cwd: word,
  url: word,
  headers: words,
  headersHelper: word,
  oauth: z.optional(
    z.object({
      clientId: word,
      clientMetadataUrl: word,
      callbackPort: z.optional(z.int().check(z.gte(1), z.lte(65_535))),
      scopes: word,
    }),
  ),
  timeout: z.optional(z.int().check(z.gte(1), z.lte(LONGEST_TIMER_MS))),
  alwaysLoad: z.optional(z.boolean()),
  disabled: z.optional(z.boolean()),
  description: word,
  /** Its values are final, as an editor's are, so `${NAME}` in one is just text. */
  literal: z.optional(z.boolean()),
})

const EXPECTED: Record<string, string> = {
  args: 'a list of strings',
  env: 'an object of strings',
  headers: 'an object of strings',
  oauth: 'an object whose callbackPort is a port, and whose other fields are strings',
  timeout: 'a whole number of milliseconds',
  alwaysLoad: 'true or false',
  disabled: 'true or false',
  literal: 'true or false',
}

const TYPES = new Map<string, (LocalAddress | RemoteAddress)['type']>([
  ['stdio', 'stdio'],
  ['http', 'http'],
  ['streamable-http', 'http'],
  ['sse', 'sse'],
  ['ws', 'ws'],
  ['websocket', 'ws'],
])

const quoted = (text: unknown) => (/^[^\s"']+$/.test(String(text)) ? String(text) : JSON.stringify(text))

/** The command line or URL as written, even in an entry that is not valid. */
export const targetOf = (entry: unknown): string =>
  isObject(entry) ? [entry.command ?? entry.url ?? [], entry.args ?? []].flat().map(quoted).join(' ') : ''

export interface Parsed {
  config: ServerConfig
  isDisabled: boolean
  /** What was not understood. */
  notes: string[]
}

/** A server in the program that drives the session. */
export function inProcessEntry(name: string, { timeout, alwaysLoad }: JsonObject, link: Link): Parsed {
  const address = { type: 'sdk', channel: link.channel(name) } as const
  const timeoutMs = ENTRY.shape.timeout.safeParse(timeout).data
  return {
    config: { name, address, target: '', timeoutMs, alwaysLoad: alwaysLoad === true },
    isDisabled: false,
    notes: [],
  }
}

/** Throws the reason if the server cannot be started from it. No message quotes a value, which may be a secret. */
export function parseEntry(name: string, written: unknown, env: Env, plugin?: Plugin): Parsed {
  if (!isObject(written)) throw new Error('its entry must be an object, with a "command" or a "url"')
  const given = Object.fromEntries(Object.entries(written).filter(([, value]) => value !== null))
  const { data: entry, error } = ENTRY.safeParse(given)
  const field = String(error?.issues[0]?.path[0])
  if (!entry) throw new Error(`its "${field}" must be ${EXPECTED[field] ?? 'a string'}`)

  const unset = new Set<string>()
  const fill = (value: unknown) => (entry.literal ? String(value) : expanded(value))
  const expanded = (value: unknown) =>
    (plugin?.expand(String(value), true) ?? String(value)).replace(
      /\$\{(\w+)(?::-([^}]*))?\}/g,
      (whole, variable: string, fallback: string | undefined) => {
        const found = fallback === undefined ? env[variable] : env[variable] || fallback
        if (found === undefined) unset.add(variable)
        return found ?? whole
      },
    )
  const fillAll = (values: object = {}) =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key.trim(), fill(value)]))

  function address(): ServerConfig['address'] {
    const { command, url, cwd, headersHelper, oauth } = entry ?? {}
    const implied = command || !url ? 'stdio' : /^\s*wss?:/i.test(url) ? 'ws' : 'http'
    const type = TYPES.get(entry?.type?.trim().toLowerCase() ?? implied)
    if (!type) throw new Error(`its "type" must be stdio, http, sse or ws, not "${entry?.type}"`)
    if (type === 'stdio') {
      if (!command?.trim()) throw new Error('it needs a "command" to run, or a "url"')
      const [args, own] = [(entry?.args ?? []).map(fill), fillAll(entry?.env)]
      return { type, command: fill(command).trim(), args, env: { ...plugin?.env, ...own }, cwd: cwd && fill(cwd) }
    }
    const parsed = URL.parse(fill(url ?? '').trim())
    const scheme = type === 'ws' ? 'ws' : 'http'
    if (!parsed || ![`${scheme}:`, `${scheme}s:`].includes(parsed.protocol))
      throw new Error(
        `its "url" must start with ${scheme}:// or ${scheme}s://${unset.size > 0 ? `, and ${[...unset].join(', ')} is not set` : ''}`,
      )
    const headers = fillAll(entry?.headers)
    // Or `fetch` would refuse it, and quote it.
    const [unfit] = Object.entries(headers).find(([, value]) => /[^\t -~]/.test(value.trim())) ?? []
    if (unfit) throw new Error(`its header ${unfit} has a line break, or a character that is not ASCII`)
    return {
      type,
      url: parsed.href,
      headers,
      headersHelper: headersHelper && (plugin?.expand(headersHelper) ?? headersHelper),
      oauth: { ...oauth, clientId: oauth?.clientId && fill(oauth.clientId) },
    }
  }

  const config = { name, address: address(), target: targetOf(given), timeoutMs: entry.timeout }
  const unknown = Object.keys(given).filter((key) => !Object.hasOwn(ENTRY.shape, key))
  return {
    config: { ...config, alwaysLoad: !!entry.alwaysLoad },
    isDisabled: !!entry.disabled,
    notes: [
      ...[...unset].map((variable) => `${variable} is not set, so \${${variable}} stays as it is`),
      ...unknown.map((key) => `its "${key}" is ignored`),
    ],
  }
}
