/** A session's standing: its mode, its policy, and what the user has granted along the way. */

import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Settings, SettingsStore } from '../../config/settings'
import { isFromProject, ownFile, sourcesOf } from '../../config/settings/sources'
import { recordSaved } from '../../config/trust'
import { messageOf, UserError } from '../../core/errors'
import { withoutRepeats } from '../../core/event'
import type { Behavior, Grant, Scope, UserMode } from '../../core/permission'
import { openDisk } from '../../host/disk'
import type { Policy } from '../../permissions/policy'
import { reanchored } from '../../permissions/rules/anchor'
import { parseRules, type WrittenRule } from '../../permissions/rules/parse'
import { createLoans, type Loan } from './loans'
import {
  buildPolicy,
  GRANTED,
  type Granted,
  modeObjection,
  type PermissionOptions,
  type SkillFiles,
  startingMode,
} from './policy'

export interface Gate {
  /** The folder that the session began in, whose settings, trust and instructions hold in a worktree too. */
  start: string
  /** The folder that the agent works in: `start`, or the same place in its worktree. */
  folder(): string
  /** As the settings now stand. */
  policy(): Policy
  /** As it would be with these rules too. They are written for `start`, and hold in a worktree as any other does. */
  policyWith(rules: readonly WrittenRule[]): Policy
  mode(): UserMode
  /** Throws if settings, or the way that the run was started, forbid the mode. */
  setMode(mode: UserMode): void
  /** Whether `setMode` would take it. */
  mayHave(mode: UserMode): boolean
  /** On to the next mode that the user may have. */
  cycleMode(): void
  /** Back to the mode from before the planning, unless the user has chosen another. */
  leavePlanMode(): void
  grant(grant: Grant): Promise<void>
  objectionToAllowing(rule: string): string | undefined
  /** Takes back a rule that was granted in this run, and returns what it was held as. */
  revoke(rule: string): Behavior[]
  /** Returns what ends the loan. */
  lend(loan: Loan): () => void
  setSkillFiles(files: SkillFiles): void
}

interface Parts {
  options: PermissionOptions
  store: SettingsStore
  session: { folder: string; planFile: string }
  warn(message: string): void
  onModeChange?(mode: UserMode): void
  /** Real paths that hold agents. */
  agentFiles?(): readonly string[]
}

const CYCLE: readonly UserMode[] = ['default', 'acceptEdits', 'plan', 'bypassPermissions', 'auto']

const userChoseAuto = (settings: Settings) =>
  settings.all('permissions.defaultMode').findLast(({ source }) => !isFromProject(source))?.value === 'auto'

export function openGate({ options, store, session, warn, onModeChange, agentFiles = () => [] }: Parts): Gate {
  const disk = openDisk(options.cwd, store.isTrusted)
  const granted: Pick<Granted, 'folders'> & { rules: (WrittenRule & { heldFor: Scope })[] } = { rules: [], folders: [] }
  let { allowedTools, extraFolders } = options
  const warnOnce = withoutRepeats(warn)
  let chosen = startingMode(options, store.current, warn)
  let beforePlan: UserMode = 'default'
  let wantsAuto = chosen === 'auto' || (!options.permissionMode && userChoseAuto(store.current))
  let hasChosenAuto = wantsAuto
  const { lend, lent } = createLoans()
  let skillFiles: SkillFiles = { readable: [], obeyed: [] }
  let built: { from: Settings; more: unknown; policy: Omit<Policy, 'mode'> } | undefined
  const mayBypass = chosen === 'bypassPermissions' || options.mayBypass

  // A settings file that changes can take a mode away.
  const mode = () => (modeObjection(chosen, store.current) ? 'default' : chosen)

  function build(more: readonly WrittenRule[]): Omit<Policy, 'mode'> {
    const { current: settings, isTrusted } = store
    const held = { ...granted, rules: [...granted.rules, ...lent(), ...more] }
    const obeyed = [...skillFiles.obeyed, ...agentFiles()]
    return buildPolicy(
      {
        options: { ...options, allowedTools, extraFolders },
        settings,
        granted: held,
        skillFiles: { ...skillFiles, obeyed },
        disk,
        session,
        isTrusted,
      },
      warnOnce,
    )
  }

  function policy(): Policy {
    const more = [lent(), agentFiles()]
    if (built?.from !== store.current || !isDeepStrictEqual(built.more, more))
      built = { from: store.current, more, policy: build([]) }
    return { ...built.policy, mode: mode(), isAutoSuspended: wantsAuto && mode() !== 'auto' }
  }

  function setMode(next: UserMode): void {
    const objection = modeObjection(next, store.current)
    if (objection) throw new UserError(objection)
    if (next === 'bypassPermissions' && !mayBypass)
      throw new UserError('Switching to bypassPermissions needs --allow-dangerously-skip-permissions at the start.')
    if (next === chosen) return
    if (next === 'plan') beforePlan = chosen
    else wantsAuto = next === 'auto'
    hasChosenAuto ||= wantsAuto
    chosen = next
    onModeChange?.(next)
  }

  const mayHave = (each: UserMode) =>
    (each !== 'bypassPermissions' || !!mayBypass) && !modeObjection(each, store.current)

  function cycleMode(): void {
    const isOpen = (each: UserMode) => mayHave(each) && (each !== 'auto' || hasChosenAuto)
    const later = CYCLE.includes(mode()) ? CYCLE.slice(CYCLE.indexOf(mode()) + 1) : []
    setMode(later.find(isOpen) ?? 'default')
    // The way here led through acceptEdits, which an approved plan must not take for a choice.
    beforePlan = 'default'
  }

  function holdFolders(folders: string[]): string[] {
    granted.folders.push(...folders)
    return folders
  }

  /** Returns those that are rules at all. The others are reported, and never reach a file. */
  function holdRules({ rules, behavior, scope }: Extract<Grant, { kind: 'rules' }>): string[] {
    const { cwd } = options
    // In a subfolder or a worktree, the file's `/x` is another place than the one that the user allowed.
    const isMoved = scope !== 'session' && behavior === 'allow'
    const anchor = isMoved ? sourcesOf(options).find(({ file }) => file === ownFile(scope, options))?.anchor : cwd
    const valid = rules.flatMap((text) => {
      const [rule] = parseRules([{ text, behavior, origin: GRANTED, anchor: cwd }], policy(), warnOnce)
      return rule ? [isMoved ? reanchored(rule, cwd, anchor) : text] : []
    })
    granted.rules.push(
      ...valid.map((text) => ({ text, behavior, origin: GRANTED, anchor: anchor ?? cwd, heldFor: scope })),
    )
    return valid
  }

  /** Takes back what the grant names, or for a replacement all of its kind. A flag's deny rules stay. */
  function letGo(grant: Exclude<Grant, { kind: 'mode' }>): void {
    built = undefined
    if (grant.kind === 'folders') {
      const stays = (folder: string) =>
        !grant.folders.some((each) => resolve(options.cwd, each) === resolve(options.cwd, folder))
      granted.folders = granted.folders.filter(stays)
      if (grant.isOfFlags) extraFolders = extraFolders.filter(stays)
      return
    }
    const stays = (text: string) => grant.action === 'remove' && !grant.rules.includes(text)
    granted.rules = granted.rules.filter(
      ({ text, behavior, heldFor }) => behavior !== grant.behavior || heldFor !== grant.scope || stays(text),
    )
    if (grant.isOfFlags && grant.behavior === 'allow') allowedTools = allowedTools.filter(stays)
  }

  async function unsave(grant: Exclude<Grant, { kind: 'mode' }>, file: string): Promise<void> {
    if (!existsSync(file)) return
    const { changeJsonFile } = await import('../../config/settings/write')
    const [name, items] =
      grant.kind === 'folders' ? ['additionalDirectories', grant.folders] : [grant.behavior, grant.rules]
    const path = ['permissions', name]
    if (grant.action === 'replace') await changeJsonFile(file, { path, set: undefined })
    else for (const drop of items) await changeJsonFile(file, { path, drop })
    if (grant.action === 'remove' || items.length === 0) await store.catchUp()
  }

  async function apply(grant: Grant): Promise<void> {
    if (grant.kind === 'mode') return setMode(grant.mode)
    if (grant.action) letGo(grant)
    if (grant.action && grant.scope !== 'session') await unsave(grant, ownFile(grant.scope, options))
    if (grant.action === 'remove') return
    // Held here even when saved, since the file may not be written, or not count without trust.
    const add = grant.kind === 'folders' ? holdFolders(grant.folders) : holdRules(grant)
    built = undefined
    if (grant.scope === 'session' || add.length === 0) return
    const { changeJsonFile } = await import('../../config/settings/write')
    const name = grant.kind === 'folders' ? 'additionalDirectories' : grant.behavior
    const file = ownFile(grant.scope, options)
    await changeJsonFile(file, { path: ['permissions', name], add })
    if (grant.scope === 'local' && !store.isTrusted()) await recordSaved(file, `permissions.${name}`, add, options.env)
    await store.catchUp()
    const isSkipped = store.current.skipped.some(({ value }) => add.some((each) => each === value))
    if (isSkipped) warnOnce(`Saved to ${file}. Later runs apply it once this folder is trusted: latigo trust`)
  }

  policy() // Bad flags and rules are reported at the start.
  return {
    start: options.cwd,
    folder: () => options.cwd,
    policy,
    policyWith: (rules) => ({ ...policy(), ...build(rules) }),
    lend,
    setSkillFiles(files) {
      if (!isDeepStrictEqual(files, skillFiles)) built = undefined
      skillFiles = files
    },
    mode,
    setMode,
    mayHave,
    cycleMode,
    objectionToAllowing(text) {
      const problems: string[] = []
      const written = { text, behavior: 'allow' as const, origin: 'Not taken', anchor: options.cwd }
      parseRules([written], policy(), (problem) => problems.push(problem))
      return problems[0]
    },
    revoke(rule) {
      const held = granted.rules.filter(({ text }) => text === rule)
      granted.rules = granted.rules.filter(({ text }) => text !== rule)
      built = undefined
      return [...new Set(held.map(({ behavior }) => behavior))]
    },
    leavePlanMode: () =>
      chosen === 'plan' && setMode(modeObjection(beforePlan, store.current) ? 'default' : beforePlan),
    grant: (grant) =>
      apply(grant).catch((error: unknown) =>
        warn(
          `The approval holds, but its change to the permissions was not ${grant.kind === 'mode' ? 'made' : 'saved'}. ${messageOf(error)}`,
        ),
      ),
  }
}
