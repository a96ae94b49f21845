/** The rules and folders that a session is granted, or loses, along the way: in memory, and in the settings files. */
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { SettingsStore } from '../../config/settings'
import { ownFile, sourcesOf } from '../../config/settings/sources'
import type { Change } from '../../config/settings/write'
import { recordSaved } from '../../config/trust'
import { UserError } from '../../core/errors'
import type { Behavior, Grant, Scope } from '../../core/permission'
import type { Policy } from '../../permissions/policy'
import { reanchored } from '../../permissions/rules/anchor'
import { parseRules, type WrittenRule } from '../../permissions/rules/parse'
import { GRANTED, type Granted, type PermissionOptions } from './policy'

type ListGrant = Exclude<Grant, { kind: 'mode' }>

interface Held extends Pick<Granted, 'folders'>, Pick<PermissionOptions, 'allowedTools' | 'extraFolders'> {
  rules: (WrittenRule & { heldFor: Scope })[]
}

interface Parts {
  options: PermissionOptions
  store: SettingsStore
  policy(): Policy
  /** What is held has changed. */
  onChange(): void
  warnOnce(message: string): void
}

/** For a list that takes another's place: with a slip in it, the old restriction would go and no new one come. */
export function requireBinding(grant: Grant, policy: Policy, anchor: string): void {
  if (grant.kind !== 'rules' || grant.behavior === 'allow') return
  const { rules, behavior } = grant
  const isIdle = (text: string) =>
    parseRules([{ text, behavior, origin: GRANTED, anchor }], policy, () => {}).length === 0
  const idle = rules.find(isIdle)
  if (idle !== undefined)
    throw new UserError(
      `Nothing was applied: the ${behavior} rule "${idle}" is not of the form Tool or Tool(specifier).`,
    )
}

const listOf = (grant: ListGrant) => (grant.kind === 'folders' ? 'additionalDirectories' : grant.behavior)

export function openGrants({ options, store, policy, onChange, warnOnce }: Parts) {
  const { cwd, allowedTools, extraFolders } = options
  const held: Held = { rules: [], folders: [], allowedTools, extraFolders }

  function holdFolders(folders: string[]): string[] {
    held.folders.push(...folders)
    return folders
  }

  /** Returns those that are rules at all. The others are reported, and never reach a file. */
  function holdRules({ rules, behavior, scope }: Extract<Grant, { kind: 'rules' }>): string[] {
    // In a subfolder or a worktree, the file's `/x` is another place than the one that the user allowed.
    const isMoved = scope !== 'session' && behavior === 'allow'
    const anchor = isMoved ? sourcesOf(options).find(({ file }) => file === ownFile(scope, options))?.anchor : cwd
    const valid = rules.flatMap((text) => {
      const [rule] = parseRules([{ text, behavior, origin: GRANTED, anchor: cwd }], policy(), warnOnce)
      return rule ? [isMoved ? reanchored(rule, cwd, anchor) : text] : []
    })
    held.rules.push(
      ...valid.map((text) => ({ text, behavior, origin: GRANTED, anchor: anchor ?? cwd, heldFor: scope })),
    )
    return valid
  }

  /** Takes back what the grant names, or for a replacement all of its kind. A flag's deny rules stay. */
  function letGo(grant: ListGrant): void {
    if (grant.kind === 'folders') {
      const stays = (folder: string) => !grant.folders.some((each) => resolve(cwd, each) === resolve(cwd, folder))
      held.folders = held.folders.filter(stays)
      if (grant.isOfFlags) held.extraFolders = held.extraFolders.filter(stays)
      return
    }
    const stays = (text: string) => grant.action === 'remove' && !grant.rules.includes(text)
    held.rules = held.rules.filter(
      ({ text, behavior, heldFor }) => behavior !== grant.behavior || heldFor !== grant.scope || stays(text),
    )
    if (grant.isOfFlags && grant.behavior === 'allow') held.allowedTools = held.allowedTools.filter(stays)
  }

  /** A replacement is one write, so that the file is never without both the old rules and the new. */
  function changesFor(grant: ListGrant, added: string[]): Change[] {
    const path = ['permissions', listOf(grant)]
    if (grant.action === 'replace') return [{ path, set: added.length > 0 ? added : undefined }]
    if (!grant.action) return [{ path, add: added }]
    return (grant.kind === 'folders' ? grant.folders : grant.rules).map((drop) => ({ path, drop }))
  }

  async function save(grant: ListGrant, file: string, added: string[]): Promise<void> {
    if (added.length === 0 && !(grant.action && existsSync(file))) return
    const { changeJsonFile } = await import('../../config/settings/write')
    for (const change of changesFor(grant, added)) await changeJsonFile(file, change)
    if (added.length > 0 && grant.scope === 'local' && !store.isTrusted())
      await recordSaved(file, `permissions.${listOf(grant)}`, added, options.env)
    await store.catchUp()
    const isSkipped = store.current.skipped.some(({ value }) => added.some((each) => each === value))
    if (isSkipped) warnOnce(`Saved to ${file}. Later runs apply it once this folder is trusted: latigo trust`)
  }

  return {
    held: held as Readonly<Held>,
    /** It holds from the call on, even if the file is not written, or does not count without trust. */
    async apply(grant: ListGrant): Promise<void> {
      if (grant.action === 'replace') requireBinding(grant, policy(), cwd)
      if (grant.action) letGo(grant)
      const added =
        grant.action === 'remove' ? [] : grant.kind === 'folders' ? holdFolders(grant.folders) : holdRules(grant)
      onChange()
      if (grant.scope !== 'session') await save(grant, ownFile(grant.scope, options), added)
    },
    revoke(rule: string): Behavior[] {
      const behaviors = held.rules.filter(({ text }) => text === rule).map(({ behavior }) => behavior)
      held.rules = held.rules.filter(({ text }) => text !== rule)
      onChange()
      return [...new Set(behaviors)]
    },
  }
}
