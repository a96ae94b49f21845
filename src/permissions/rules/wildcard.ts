/** `*` matches any run of characters. No regular expression, so no pattern can make it slow. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = '', ...others] = pattern.split('*')
  const last = others.pop()
  if (last === undefined) return text === first
  if (!text.startsWith(first)) return false
  let position = first.length
  for (const piece of others) {
    const found = text.indexOf(piece, position)
    if (found < 0) return false
    position = found + piece.length
  }
  return text.length - last.length >= position && text.endsWith(last)
}

const bareHost = (host: string) => host.toLowerCase().replace(/:\d+$/, '').replace(/\.$/, '')

/** A leading `*.` is any depth of subdomain, and not the domain itself. Elsewhere `*` stays within one label. */
export function matchesDomain(pattern: string, host: string): boolean {
  const [wanted, labels] = [bareHost(pattern).split('.'), bareHost(host).split('.')]
  const extra = labels.length - wanted.length
  if (extra < 0 || (extra > 0 && wanted[0] !== '*')) return false
  return wanted.every((label, index) => matchesWildcard(label, labels[index + extra] ?? ''))
}
