/** Which folders the user has vouched for, and which single allowances in the others. */
import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isObject, type JsonObject, objectOf, parseJson } from '../core/content'
import { type Env, isOn } from '../core/env'
import { refuseVersion, UserError } from '../core/errors'
import { isInside } from '../core/text'
import { latigoHome } from '../host/app'
import { gitRoot } from '../host/git'
import { plainText } from '../host/text-file'
import { claudeStateFile, readClaudeState } from './claude-state'
import { realHome, type SettingsRequest } from './settings/sources'

const VERSION = 1

const trustFile = (env: Env) => join(latigoHome(env), 'trust.json')

function readTrust(env: Env, part: 'folders' | 'saved' = 'folders'): JsonObject {
  const stored = existsSync(trustFile(env)) ? parseJson(plainText(readFileSync(trustFile(env)))) : {}
  // Taking it as empty would forget what was revoked.
  if (!isObject(stored)) throw new UserError(`${trustFile(env)} is not a JSON object. Mend it or delete it.`)
  const { version = VERSION, [part]: entries } = stored
  refuseVersion(trustFile(env), version, VERSION)
  return objectOf(entries)
}

/** Trust reaches down from a folder, but not into a repository cloned below it, and not from the home folder or above. */
function vouchers(cwd: string, env: Env): string[] {
  const [root, parent] = [gitRoot(cwd), dirname(cwd)]
  const isTooWide = `${realHome(env)}/`.startsWith(parent.replace(/\/?$/, '/'))
  return cwd === root || isTooWide ? [cwd] : [cwd, ...vouchers(parent, env)]
}

function claudeProjects(env: Env): JsonObject {
  try {
    return objectOf(objectOf(parseJson(readClaudeState(claudeStateFile(env)))).projects)
  } catch {
    return {} // It vouches for nothing. Looking there for MCP servers says what is wrong with it.
  }
}

/** Undefined if the user has said nothing about the folder, here or in Claude Code. */
export function verdictOn({ cwd, env, trust, settingSources }: SettingsRequest): boolean | undefined {
  if (trust || isOn(env, 'LATIGO_TRUST') || settingSources?.includes('project')) return true
  const [folders, own] = [vouchers(cwd, env), readTrust(env)]
  const nearest = folders.map((folder) => own[folder]).find((verdict) => typeof verdict === 'boolean')
  if (nearest !== undefined) return nearest
  const projects = claudeProjects(env)
  return folders.some((folder) => objectOf(projects[folder]).hasTrustDialogAccepted === true) || undefined
}

export const isTrusted = (request: SettingsRequest): boolean => verdictOn(request) ?? false

/** The folder that a verdict on `cwd` is stored for. A home folder of dotfiles in git vouches for nothing below it. */
export function trustRoot(cwd: string, env: Env): string {
  const root = gitRoot(cwd)
  return root && vouchers(cwd, env).includes(root) ? root : cwd
}

/** Returns the folder that it is recorded for. `false` is stored too, so that it can overrule Claude Code's trust. */
export async function recordTrust(cwd: string, verdict: boolean, env: Env): Promise<string> {
  const [folders, own, folder] = [vouchers(cwd, env), readTrust(env), trustRoot(cwd, env)]
  const overruling = folders.slice(0, folders.indexOf(folder)).filter((nearer) => own[nearer] === !verdict)
  const { changeJsonFile } = await import('./settings/write')
  for (const each of [folder, ...overruling])
    await changeJsonFile(trustFile(env), { path: ['folders', each], set: verdict }, { version: VERSION })
  for (const file of verdict ? [] : Object.keys(readTrust(env, 'saved')))
    if (isInside(folder, file)) await changeJsonFile(trustFile(env), { path: ['saved', file], set: undefined })
  return folder
}

const allowance = (key: string, value: unknown) => `${key} ${value}`

/** Whether the user saved this very item through Latigo, so that it is not the folder's word. */
export function savedByUser(env: Env): (file: string, key: string, value: unknown) => boolean {
  const saved = readTrust(env, 'saved')
  return (file, key, value) => [saved[file]].flat().includes(allowance(key, value))
}

/** Trusting the whole folder instead would also run whatever is put into it later. */
export async function recordSaved(file: string, key: string, values: string[], env: Env): Promise<void> {
  const { changeJsonFile } = await import('./settings/write')
  const add = values.map((value) => allowance(key, value))
  await changeJsonFile(trustFile(env), { path: ['saved', file], add }, { version: VERSION })
}

export async function forgetSaved(file: string, key: string, env: Env, only?: string): Promise<void> {
  const { changeJsonFile } = await import('./settings/write')
  const isGone = (each: unknown) =>
    only === undefined ? String(each).startsWith(`${key} `) : each === allowance(key, only)
  for (const drop of [readTrust(env, 'saved')[file]].flat().filter(isGone))
    await changeJsonFile(trustFile(env), { path: ['saved', file], drop })
}
