/** Tells the model what the sandbox refused. The proxy reports hosts; paths are found in the command's own errors. */
import { resolve } from 'node:path'
import { isInside, isWithin } from '../../core/text'
import type { Limits } from './limits'

const MOST_NAMED = 5
const FAILURE = /read-only file system|resource busy|operation not permitted|permission denied|no such file/i
const WRITE_FAILURE = /read-only file system|resource busy|operation not permitted/i
/** A quoted name, a name ahead of the error, or one after it, as zsh puts it. */
const NAME = /['‘"`]([^'’"`]+)['’"`]|([^\s:'’"`]+): (?=Read-only|Device|Operation|Permission|No such)|[a-z]: (\S+)$/g

function refusedPaths({ writable, readOnly, hidden, shown }: Limits, line: string, cwd: string): string[] {
  return [...line.matchAll(NAME)].flatMap(([, quoted, before, after]) => {
    const path = resolve(cwd, quoted ?? before ?? after ?? '')
    if (hidden.includes(path) || (isWithin(hidden, path) && !isWithin([...shown, ...writable], path)))
      return `access to ${path}`
    if (hidden.some((each) => isInside(each, path) && isWithin(writable, each))) return `access to ${path}`
    const isClosed = isWithin(readOnly, path) || !isWithin(writable, path)
    return isClosed && WRITE_FAILURE.test(line) ? `writing ${path}` : []
  })
}

/** Empty if nothing is known to have been refused. */
export function describeRefusals(limits: Limits, violations: string[], output: string, cwd: string): string {
  const hosts = violations.map((line) => line.replace(/^deny network-outbound /, 'connecting to '))
  const failures = output.split('\n').filter((line) => FAILURE.test(line))
  const paths = failures.flatMap((line) => refusedPaths(limits, line, cwd))
  const refused = [...new Set([...hosts, ...paths])].slice(0, MOST_NAMED)
  if (refused.length === 0) return ''
  const where = paths.some((each) => each.startsWith('writing'))
    ? ` Commands may write in ${limits.writable.slice(-MOST_NAMED).join(', ')} ($TMPDIR), apart from protected and denied paths.`
    : ''
  return `[The sandbox refused ${refused.join('; ')}.${where}]`
}
