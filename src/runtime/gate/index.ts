/** A session's standing: its mode, its policy, and what the user has granted along the way. */

import { isDeepStrictEqual } from 'node:util'
import type { Settings, SettingsStore } from '../../config/settings'
import { isFromProject } from '../../config/settings/sources'
import { messageOf, UserError } from '../../core/errors'
import { withoutRepeats } from '../../core/event'
import { isSameList } from '../../core/memoize'
import type { Behavior, Grant, UserMode } from '../../core/permission'
import { openDisk } from '../../host/disk'
import type { Policy } from '../../permissions/policy'
import { parseRules, type WrittenRule } from '../../permissions/rules/parse'
import { openGrants } from './grants'
import { createLoans, type Loan } from './loans'
import {
  buildPolicy,
  checkExtraFolders,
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
  const warnOnce = withoutRepeats(warn)
  let chosen = startingMode(options, store.current, warn)
  let beforePlan: UserMode = 'default'
  let wantsAuto = chosen === 'auto' || (!options.permissionMode && userChoseAuto(store.current))
  let hasChosenAuto = wantsAuto
  const { lend, lent } = createLoans()
  let skillFiles: SkillFiles = { readable: [], obeyed: [] }
  let built: { from: unknown[]; policy: Omit<Policy, 'mode'> } | undefined
  const forget = () => {
    built = undefined
  }
  const grants = openGrants({ options, store, policy, onChange: forget, warnOnce })
  const mayBypass = chosen === 'bypassPermissions' || options.mayBypass

  // A settings file that changes can take a mode away.
  const mode = () => (modeObjection(chosen, store.current) ? 'default' : chosen)

  function build(more: readonly WrittenRule[]): Omit<Policy, 'mode'> {
    const { current: settings, isTrusted } = store
    const { rules, folders, ...ofFlags } = grants.held
    const obeyed = [...skillFiles.obeyed, ...agentFiles()]
    return buildPolicy(
      {
        options: { ...options, ...ofFlags },
        settings,
        granted: { folders, rules: [...rules, ...lent(), ...more] },
        skillFiles: { ...skillFiles, obeyed },
        disk,
        session,
        isTrusted,
      },
      warnOnce,
    )
  }

  function policy(): Policy {
    const from = [store.current, ...lent(), ...agentFiles()]
    if (!built || !isSameList(built.from, from)) built = { from, policy: build([]) }
    const now = mode()
    return { ...built.policy, mode: now, isAutoSuspended: wantsAuto && now !== 'auto' }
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

  const apply = async (grant: Grant) => (grant.kind === 'mode' ? setMode(grant.mode) : grants.apply(grant))

  checkExtraFolders(options, disk)
  policy() // Bad rules are reported at the start.
  return {
    start: options.cwd,
    folder: () => options.cwd,
    policy,
    policyWith: (rules) => ({ ...policy(), ...build(rules) }),
    lend,
    setSkillFiles(files) {
      if (!isDeepStrictEqual(files, skillFiles)) forget()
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
    revoke: grants.revoke,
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
