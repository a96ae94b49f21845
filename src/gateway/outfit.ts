/** The options of a conversation's session: its agent's folder, model and rules, and then what each part adds. */

import { existsSync, mkdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { projectFolder, userHome } from '../host/app'
import { realPath } from '../host/paths'
import type { SessionOptions } from '../runtime'
import { agentNamed, MAIN_AGENT } from './configuration'
import type { Conversation } from './conversations'
import type { Gateway } from './ports'
import { envWithoutSecrets } from './secrets'

const BACKGROUND_AFTER_SECONDS = 15

/** It is made if it is missing. */
export function workspaceOf(gateway: Pick<Gateway, 'config' | 'env' | 'base'>, name: string): string {
  const home = userHome(gateway.env)
  const { workspace = name === MAIN_AGENT ? gateway.base.cwd : `latigo/${name}` } = agentNamed(gateway.config, name)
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
  } = agentNamed(config, conversation.agent)
  let options: SessionOptions = {
    ...base,
    cwd,
    env: envWithoutSecrets(gateway),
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
