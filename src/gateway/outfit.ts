/** The options of a conversation's session: its agent's folder, model and rules, and then what each part adds. */
import { existsSync, mkdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { UserError } from '../core/errors'
import { projectFolder, userHome } from '../host/app'
import { realPath } from '../host/paths'
import type { SessionOptions } from '../runtime'
import { type AgentConfig, MAIN_AGENT } from './configuration'
import type { Conversation } from './conversations'
import type { Gateway } from './ports'

const BACKGROUND_AFTER_SECONDS = 15

export function agentNamed({ config }: Pick<Gateway, 'config'>, name: string): AgentConfig {
  const agent = Object.hasOwn(config.agents, name) ? config.agents[name] : undefined
  if (agent) return agent
  throw new UserError(`There is no agent "${name}". The agents are: ${Object.keys(config.agents).join(', ')}.`)
}

/** It is made if it is missing. */
export function workspaceOf(gateway: Pick<Gateway, 'config' | 'env' | 'base'>, name: string): string {
  const home = userHome(gateway.env)
  const { workspace = name === MAIN_AGENT ? gateway.base.cwd : `latigo/${name}` } = agentNamed(gateway, name)
  const folder = resolve(home, workspace.replace(/^~(?=\/|$)/, '.'))
  mkdirSync(folder, { recursive: true })
  return realPath(folder)
}

export async function optionsFor(gateway: Gateway, conversation: Conversation): Promise<SessionOptions> {
  const { base, config, env } = gateway
  const { session: id, cwd } = conversation
  const {
    model = base.model,
    permissionMode = base.permissionMode,
    allow,
    deny,
  } = agentNamed(gateway, conversation.agent)
  // Undefined and not absent, or the shell would take them up again from the user's start-up files.
  const withheld = ['LATIGO_GATEWAY_TOKEN', ...Object.keys(config.secrets)].map((name) => [name, undefined])
  let options: SessionOptions = {
    ...base,
    cwd,
    env: { ...env, ...Object.fromEntries(withheld) },
    secrets: config.secrets,
    session: existsSync(join(projectFolder(env, cwd), `${id}.jsonl`)) ? { from: { key: id } } : { from: 'new', id },
    model,
    permissionMode,
    backgroundSeconds: BACKGROUND_AFTER_SECONDS,
    allowedTools: [...base.allowedTools, ...allow],
    // In a chat, a question is just a reply.
    disallowedTools: [...base.disallowedTools, ...deny, 'AskUserQuestion'],
  }
  for (const outfit of gateway.outfitters) options = await outfit(options, conversation)
  return options
}
