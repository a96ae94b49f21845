/** Which folders the user has vouched for. */
import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isObject, type JsonObject, parseJson } from '../core/content'
import { type Env, isOn, variable } from '../core/env'
import { UserError } from '../core/errors'
import { latigoHome, userHome } from '../host/app'
import { gitRoot } from '../host/git'
import { plainText } from '../host/text-file'
import type { SettingsRequest } from './settings/sources'

const VERSION = 1

const trustFile = (env: Env) => join(latigoHome(env), 'trust.json')

/** A file that makes no sense trusts nothing. */
function readJson(path: string): JsonObject {
  const value = existsSync(path) ? parseJson(plainText(readFileSync(path))) : undefined
  return isObject(value) ? value : {}
}

function readTrust(env: Env): JsonObject {
  const { version = VERSION, folders } = readJson(trustFile(env))
  if (version !== VERSION)
    throw new UserError(
      `${trustFile(env)} has format version ${version}, and this Latigo reads version ${VERSION}. Update Latigo.`,
    )
  return isObject(folders) ? folders : {}
}

/** Trust reaches down from a folder, but not into a repository cloned below it, and not from the home folder or above. */
function vouchers(cwd: string, env: Env): string[] {
  const [root, parent] = [gitRoot(cwd), dirname(cwd)]
  const isTooWide = `${userHome(env)}/`.startsWith(parent.replace(/\/?$/, '/'))
  return cwd === root || isTooWide ? [cwd] : [cwd, ...vouchers(parent, env)]
}

export function isTrusted({ cwd, env, trust, settingSources }: SettingsRequest): boolean {
  if (trust || isOn(env, 'LATIGO_TRUST') || settingSources?.includes('project')) return true
  const [folders, own] = [vouchers(cwd, env), readTrust(env)]
  const nearest = folders.map((folder) => own[folder]).find((verdict) => typeof verdict === 'boolean')
  if (nearest !== undefined) return nearest
  const { projects } = readJson(join(variable(env, 'CLAUDE_CONFIG_DIR') ?? userHome(env), '.claude.json'))
  return (
    isObject(projects) &&
    folders
      .map((folder) => projects[folder])
      .some((project) => isObject(project) && project.hasTrustDialogAccepted === true)
  )
}

/** `false` is stored too, so that it can overrule Claude Code's trust. */
export async function recordTrust(folder: string, verdict: boolean, env: Env): Promise<void> {
  readTrust(env)
  const { changeJsonFile } = await import('./settings/write')
  await changeJsonFile(trustFile(env), { path: ['folders', folder], set: verdict }, { version: VERSION })
}
