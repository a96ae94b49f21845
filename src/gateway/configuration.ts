/** Reads `config.json`. Without one, there is an agent named `main`, and no channel. */

import { existsSync } from 'node:fs'
import { parseEnv } from 'node:util'
import * as z from 'zod/mini'
import { type JsonObject, lookUp } from '../core/content'
import { type Env, variable } from '../core/env'
import { refuseVersion, UserError } from '../core/errors'
import { USER_MODES } from '../core/permission'
import { oneLine } from '../core/text'
import { parseJsonObject, readUserFile, repeatedKeys } from '../runtime'
import { AUTOMATION } from './automation/settings'
import { BOARD_SETTINGS } from './board/settings'
import { amount, checked } from './checked'
import { gatewayPath } from './database'
import { SERVER_SETTINGS } from './http/options'
import { MEMORY_SETTINGS } from './memory/settings'

const VERSION = 1
export const MAIN_AGENT = 'main'

const word = z.string().check(z.minLength(1))
const words = z._default(z.array(word), [])
const name = z.string().check(z.regex(/^[\p{L}\p{N}_-]+$/u, 'A name takes letters, digits, - and _'))
/** A number too large for JSON to hold exactly would be another person's id. */
const id = z.pipe(z.union([word, z.int('Write an id in quotes')], 'Write an id in quotes'), z.transform(String))
const ids = z._default(z.array(id), [])

const agent = z.strictObject({
  workspace: z.optional(word),
  model: z.optional(word),
  permissionMode: z.optional(z.enum(USER_MODES)),
  allow: words,
  deny: words,
  /** Those that people other than the owner may use. */
  mcpServers: words,
})

/** Its other keys are its service's. */
const channel = z.looseObject({
  service: z.optional(name),
  owners: ids,
  approvers: ids,
  allow: ids,
  groups: ids,
  strangers: z._default(z.enum(['refuse', 'pair']), 'refuse'),
})

const route = z.strictObject({
  agent: name,
  service: z.optional(name),
  account: z.optional(name),
  group: z.optional(id),
  person: z.optional(id),
})

const CONFIG = z.strictObject({
  version: z.optional(z.int()),
  port: z._default(z.int().check(z.gte(0), z.lte(65_535)), 7373),
  ...SERVER_SETTINGS,
  drainSeconds: amount(60),
  idleSeconds: amount(300),
  approvalMinutes: amount(30),
  maxSessions: amount(256),
  agents: z._default(z.record(name, agent), {}),
  channels: z._default(z.record(name, channel), {}),
  memory: MEMORY_SETTINGS,
  board: BOARD_SETTINGS,
  routes: z._default(z.array(route), []),
  ...AUTOMATION,
})

export type AgentConfig = z.output<typeof agent>
export type ChannelConfig = z.output<typeof channel> & { service: string }

export interface Config extends Omit<z.output<typeof CONFIG>, 'channels'> {
  /** By the name of the account. */
  channels: Record<string, ChannelConfig>
  /** The variables that it names, and their values. No agent gets them. */
  secrets: Record<string, string>
}

/** Adds those in the `env` file, which is where a service gets its keys. A variable that is set already stays. */
export function withOwnVariables(env: Env): Env {
  const file = gatewayPath(env, 'env')
  return { ...(existsSync(file) && parseEnv(readUserFile(file, "the gateway's variables"))), ...env }
}

/** As it is written, with no variable filled in. */
export function writtenConfig(env: Env): JsonObject {
  const file = gatewayPath(env, 'config.json')
  const text = existsSync(file) ? readUserFile(file, "the gateway's settings") : '{}'
  const written = parseJsonObject(text, file)
  const [repeat] = repeatedKeys(text)
  if (repeat) throw new UserError(`${file}: ${repeat}. Keep one of them.`)
  refuseVersion(file, written.version ?? VERSION, VERSION)
  return written
}

/** With `only`, the other keys are left out, and so their variables need not be set. */
export function readConfig(env: Env, only?: readonly (keyof Config)[]): Config {
  const file = gatewayPath(env, 'config.json')
  const written = writtenConfig(env)
  const secrets: Config['secrets'] = {}
  const wanted = only ? Object.fromEntries(only.map((key) => [key, written[key]])) : written
  const expanded = JSON.parse(JSON.stringify(wanted), (_, value) => {
    const named = typeof value === 'string' && /^\$\{(\w+)\}$/.exec(value.trim())?.[1]
    if (!named) return value
    const secret = variable(env, named)
    if (!secret)
      throw new UserError(
        `${file} needs the variable ${named}, which is not set. Set it, or put it in ${gatewayPath(env, 'env')}.`,
      )
    secrets[named] = secret
    return secret
  })
  const config = checked(CONFIG, expanded, file)
  const agents = { [MAIN_AGENT]: agent.parse({}), ...config.agents }
  for (const each of config.routes) {
    if (!Object.hasOwn(agents, each.agent))
      throw new UserError(`${file} has a route to "${each.agent}", which is not in agents.`)
    if (each.account && !Object.hasOwn(config.channels, each.account))
      throw new UserError(`${file} has a route from "${each.account}", which is not in channels.`)
    if ((each.person || each.group) && !each.account)
      throw new UserError(
        `${file} has a route for a person or a group with no account. An id means nothing without one.`,
      )
  }
  const channels = Object.entries(config.channels).map(([key, each]) => [
    key,
    { ...each, service: each.service ?? key },
  ])
  return { ...config, agents, channels: Object.fromEntries(channels), secrets }
}

export function agentNamed<Agent>({ agents }: { agents: Record<string, Agent> }, name: string): Agent {
  const agent = lookUp(agents, name)
  if (agent) return agent
  throw new UserError(`There is no agent "${oneLine(name, 60)}". The agents are: ${Object.keys(agents).join(', ')}.`)
}
