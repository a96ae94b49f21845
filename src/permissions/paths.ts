/** Judges reading and writing a path, for a file tool and a shell command alike. */

import type { Behavior } from '../core/permission'
import { isInside, isWithin } from '../core/text'
import { allow, ask, byMode, byRule, deny, type Judgement } from './finding'
import type { Policy } from './policy'
import { protectedPart } from './protected'
import type { Rule } from './rules/parse'
import { literalPattern } from './rules/paths'
import { isDiskDevice } from './shell/catastrophes'
import { inCheckout } from './worktree'

export interface Access {
  /** `list` learns only names and sizes, so rules on reading do not stop it. */
  kind: 'read' | 'list' | 'write'
  /** As it was named, which may be through links. */
  path: string
  real: string
  /** It reaches all that is below the folder too. */
  isDeep?: boolean | undefined
}

/** A later `!pattern` makes an exception, but only to rules from its own file. */
function matching(
  rules: readonly Rule[],
  behavior: Behavior,
  access: 'read' | 'write',
  path: string,
): Rule | undefined {
  let found: Rule[] = []
  for (const rule of rules) {
    const { scope } = rule
    if (rule.behavior !== behavior || scope.kind !== 'path' || scope.access !== access || !scope.pattern.matches(path))
      continue
    found = scope.isException ? found.filter(({ origin }) => origin !== rule.origin) : [...found, rule]
  }
  return found[0]
}

/** Both the name and what it leads to count. */
const restricting = (rules: readonly Rule[], behavior: Behavior, access: 'read' | 'write', { path, real }: Access) =>
  matching(rules, behavior, access, real) ?? (path === real ? undefined : matching(rules, behavior, access, path))

const parentOf = (path: string) => path.slice(0, path.lastIndexOf('/'))

const isReadable = (policy: Policy, real: string) =>
  isWithin(policy.working, real) || isWithin(policy.readable, real) || real === policy.planFile

const isMemoryFile = ({ memory }: Policy, { real }: Access) => real.endsWith('.md') && parentOf(real) === memory?.own

/** A rule for the whole home folder was not written with keys in mind. One for the file, or for its own folder, was. */
function opensSecret({ rules, home, disk }: Policy, real: string): boolean {
  const isNear = ({ base }: { base: string }) =>
    base === real || (base !== disk.realPath(home) && base === parentOf(real))
  const near = rules.filter(({ scope }) => scope.kind === 'path' && scope.pattern.roots.some(isNear))
  return matching(near, 'allow', 'read', real) !== undefined
}

/** What stands in the way of an access, whatever else allows it. */
export function pathRestriction(policy: Policy, access: Access): Judgement | undefined {
  const [own, guards] = [ownRestriction(policy, access), policy.guard?.(access.kind, access.real)]
  return own?.verdict === 'deny' && guards?.verdict !== 'deny' ? own : (guards ?? own)
}

function ownRestriction(policy: Policy, access: Access): Judgement | undefined {
  const { kind, real } = access
  const { rules } = policy
  if (kind === 'write' && isDiskDevice(real)) return deny('it would overwrite a disk, which is refused in every mode')
  // What may not be read may not be written either, or it could be replaced unseen.
  const denial =
    (kind === 'write' ? restricting(rules, 'deny', 'write', access) : undefined) ??
    (kind === 'list' ? undefined : restricting(rules, 'deny', 'read', access))
  if (denial) return byRule(denial)

  if (kind !== 'write') {
    if (policy.blockReadsOutside && !isReadable(policy, real)) return deny('blockReadsOutsideWorkingDirectories is set')
    if (kind === 'list') return undefined
    if (restricting(policy.secrets(), 'deny', 'read', access) && !opensSecret(policy, real))
      return deny(`it holds keys or tokens, which are closed unless a rule such as Read(/${real}) opens them`)
    return byRule(restricting(rules, 'ask', 'read', access))
  }
  if (real !== policy.planFile) {
    if (policy.mode === 'plan') return deny(`plan mode changes nothing but its plan, ${policy.planFile}`)
    if (
      policy.projectKeptFrom &&
      policy.working.some((folder) => isInside(folder, real) || (access.isDeep && isInside(real, folder)))
    )
      return deny(`the ${policy.projectKeptFrom} agent changes nothing in the project. Use a temporary folder`)
    if (policy.blockWritesOutside && !isWithin(policy.working, real))
      return deny('blockWritesOutsideWorkingDirectories is set')
  }
  const part = protectedPart(real, policy) ?? protectedPart(access.path, policy)
  return (
    byRule(restricting(rules, 'ask', 'write', access)) ??
    (part ? ask(`${part} is protected, since other programs run or obey what it holds`) : undefined)
  )
}

/** For a file in a subfolder of the project, that folder; otherwise the one file. */
function suggestRule(policy: Policy, { kind, real }: Access): string | undefined {
  const { working } = policy
  const folder = parentOf(real)
  const isSubfolder = kind === 'write' && isWithin(working, folder) && !working.includes(folder)
  // A rule for the checkout holds in every worktree, and outlasts this one.
  const path = literalPattern(inCheckout(policy, isSubfolder ? folder : real))
  return real === '/' ? undefined : `${kind === 'write' ? 'Edit' : 'Read'}(/${path}${isSubfolder ? '/**' : ''})`
}

/** For an access that nothing restricts. */
export function pathPermission(policy: Policy, access: Access): Judgement {
  const { kind, real } = access
  const allowed = byRule(matching(policy.rules, 'allow', kind === 'write' ? 'write' : 'read', real))
  if (allowed) return allowed

  if (kind !== 'write')
    return isReadable(policy, real)
      ? allow('reading in the working directory needs no permission')
      : byMode(policy, `${real} is outside the working directory`, suggestRule(policy, access))
  if (real === policy.planFile) return allow('it is the plan')
  if (isMemoryFile(policy, access)) return allow('it is a memory file')
  if (!isWithin(policy.working, real))
    return byMode(policy, `${real} is outside the working directory`, suggestRule(policy, access))
  if (access.isDeep && policy.working.includes(real)) return byMode(policy, `it would change the whole of ${real}`)
  if (policy.mode === 'acceptEdits' || policy.mode === 'auto')
    return allow(`${policy.mode} mode allows edits in the working directory`)
  return byMode(policy, 'no rule allows it', suggestRule(policy, access))
}
