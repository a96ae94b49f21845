/** Wildcards in the specifier of a rule. */
import { matchesWildcard } from '../../core/wildcard'

/** `npm run:*` is an older spelling of `npm run *`. */
export const withPlainStar = (pattern: string): string => pattern.replace(/:\*$/, ' *')

/** A URL's host is in Punycode, and a rule may be in its own script. */
function bareHost(host: string): string {
  const ascii = (/\P{ASCII}/u.test(host) && URL.parse(`http://${host}`)?.hostname) || host
  return ascii.toLowerCase().replace(/:\d+$/, '').replace(/\.+$/, '')
}

/** A leading `*.` is any depth of subdomain, and not the domain itself. Elsewhere `*` stays within one label. */
export function matchesDomain(pattern: string, host: string): boolean {
  const [wanted, labels] = [bareHost(pattern).split('.'), bareHost(host).split('.')]
  const extra = labels.length - wanted.length
  if (extra < 0 || (extra > 0 && wanted[0] !== '*')) return false
  return wanted.every((label, index) => matchesWildcard(label, labels[index + extra] ?? ''))
}
