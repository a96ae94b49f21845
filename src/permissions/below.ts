/** A recursive command touches files that it does not name, so the folder is searched for any that a rule covers. */
import { ask, byMode, type Judgement } from './finding'
import { type Access, pathRestriction } from './paths'
import type { Policy } from './policy'
import { cite, type Rule } from './rules/parse'

const MAX_ENTRIES = 3000

function ruleReachingInto(policy: Policy, { kind, real }: Access): Rule | undefined {
  const reaches = ({ behavior, scope }: Rule) =>
    behavior !== 'allow' &&
    scope.kind === 'path' &&
    !scope.isException &&
    (kind === 'write' || scope.access === 'read') &&
    scope.pattern.reachesInto(real)
  return policy.rules.find(reaches) ?? policy.secrets().find(reaches)
}

/** `isCertain` where such a file was found. Otherwise the folder was too large to search, and that is only a doubt. */
export function restrictionBelow(policy: Policy, access: Access): (Judgement & { isCertain: boolean }) | undefined {
  const { kind, real, isDeep } = access
  const rule = isDeep && kind !== 'list' ? ruleReachingInto(policy, access) : undefined
  if (!rule) return undefined
  const advice = kind === 'read' ? '. Name narrower paths, or use the Grep tool, which skips such files' : ''
  // Breadth first, since such files are mostly near the top.
  const paths = [real]
  for (const path of paths) {
    const restriction = path === real ? undefined : pathRestriction(policy, { kind, path, real: path })
    if (restriction) return { ...ask(`it would reach ${path}, and ${restriction.reason}${advice}`), isCertain: true }
    if (paths.length <= MAX_ENTRIES && policy.disk.kindOf(path) === 'folder')
      paths.push(
        ...policy.disk
          .namesIn(path)
          .slice(0, MAX_ENTRIES)
          .map((name) => `${path.replace(/\/$/, '')}/${name}`),
      )
  }
  if (paths.length <= MAX_ENTRIES) return undefined
  return {
    ...byMode(policy, `it could reach files in ${real} that come under ${cite(rule)}${advice}`),
    isCertain: false,
  }
}
