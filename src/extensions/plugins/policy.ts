/** An organisation's limits on where plugins come from. A rule that makes no sense never lets anything in. */
import { objectOf } from '../../core/content'
import { messageOf, UserError } from '../../core/errors'
import { addressOf, describeSource, type Place, parseSource, type Source } from './source'

export interface SourcePolicy {
  /** Undefined if every source is. */
  allowed: unknown[] | undefined
  blocked: unknown[]
  place: Place
}

/**
 * Throws for a rule that it cannot read. A rule with no `ref` blocks every one, but allows only the default: a
 * repository's other refs can be strangers' pull requests.
 */
function matches(rule: unknown, source: Source, place: Place, purpose: 'allow' | 'block'): boolean {
  const { host, path } = addressOf(source)
  const { source: kind, repo, ...patterns } = objectOf(rule)
  if (kind === 'hostPattern' || kind === 'pathPattern') {
    const pattern = patterns[kind]
    if (typeof pattern !== 'string') throw new UserError(`It has no "${kind}".`)
    const subject = kind === 'hostPattern' ? host : source.source === 'npm' || host ? undefined : path
    return new RegExp(pattern).test(subject ?? '') && subject !== undefined
  }
  if (kind === 'github' && typeof repo === 'string' && repo.endsWith('/*'))
    return source.source === 'git' && host === 'github.com' && path.startsWith(`/${repo.slice(0, -1).toLowerCase()}`)
  const named = parseSource(rule, 'marketplace', place)
  if (addressOf(named).host !== host || addressOf(named).path !== path) return false
  if (named.source !== 'git') return true
  return (['ref', 'sha', 'path'] as const).every(
    (part) =>
      (purpose === 'block' && named[part] === undefined) || (source.source === 'git' && source[part] === named[part]),
  )
}

export function refuseBlocked(source: Source, { blocked, place }: SourcePolicy): void {
  const isBlocking = (rule: unknown) => {
    try {
      return matches(rule, source, place, 'block')
    } catch (error) {
      throw new UserError(
        `blockedMarketplaces in managed settings has a rule that cannot be read, so it blocks every source: ${JSON.stringify(rule)}. ${messageOf(error)}`,
      )
    }
  }
  if (blocked.some(isBlocking))
    throw new UserError(
      `Managed settings block ${describeSource(source)} (blockedMarketplaces). Ask your administrator.`,
    )
}

/** A source that is not known passes only where there are no rules. */
export function refuseForbidden(source: Source | undefined, policy: SourcePolicy): void {
  const { allowed, blocked, place } = policy
  if (!allowed && blocked.length === 0) return
  if (!source)
    throw new UserError('Managed settings limit marketplaces, and there is no record of where this one is from.')
  refuseBlocked(source, policy)
  const isAllowing = (rule: unknown) => {
    try {
      return matches(rule, source, place, 'allow')
    } catch {
      return false
    }
  }
  if (allowed && !allowed.some(isAllowing))
    throw new UserError(
      `Managed settings do not allow ${describeSource(source)} (strictKnownMarketplaces). Ask your administrator.`,
    )
}
