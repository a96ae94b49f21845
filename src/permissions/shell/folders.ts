/** Follows `cd`, which may fail, so that a command can have several folders to start in. */
import { normalizePath } from '../../core/text'
import { type Arg, isSettled, literal } from './words'

const MAX_FOLDERS = 16

/** Where a command might start. Undefined once that cannot be known. */
export type Folders = readonly string[] | undefined

/** Gives `a` itself if `b` adds nothing, so that comparing tells whether anything moved. */
export function either(a: Folders, b: Folders): Folders {
  if (!a || !b) return undefined
  const added = b.filter((folder) => !a.includes(folder))
  if (added.length === 0) return a
  return a.length + added.length <= MAX_FOLDERS ? [...a, ...added] : undefined
}

/** Where `cd` leads if it succeeds. */
export function destination(args: Arg[], from: Folders, home: string): Folders {
  const [target = literal(home), ...others] = args
  if (others.length > 0 || !isSettled(target) || /^[-+]/.test(target.value)) return undefined
  // The shell takes `..` off the path as written, where the system would follow links first.
  return target.value.startsWith('/')
    ? [normalizePath(target.value)]
    : from?.map((folder) => normalizePath(`${folder}/${target.value}`))
}
