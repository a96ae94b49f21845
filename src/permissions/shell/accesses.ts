/** Turns the words that a command takes for paths into the files that they name. */
import type { Disk } from '../../core/permission'
import { type Judgement, strictest } from '../finding'
import { type Access, pathRestriction } from '../paths'
import type { Policy } from '../policy'
import type { Folders } from './folders'
import { pathsOf } from './paths'
import type { Touch } from './programs/use'

function pathsTouched({ kind, arg, into }: Touch, folders: Folders, disk: Disk): string[] | undefined {
  // This reopens for writing whatever file the input comes from.
  if (kind === 'write' && /^\/dev\/(stdin|fd\/0)$/.test(arg.value)) return undefined
  const paths = pathsOf(arg, folders, disk)
  if (!into || !paths) return paths
  const names = new Set(paths.map((path) => path.replace(/\/+$/, '').split('/').at(-1)))
  return pathsOf(into, folders, disk)
    ?.filter((target) => disk.kindOf(target) !== 'file')
    .flatMap((target) => [...names].map((name) => `${target}/${name}`))
}

/** `isComplete` unless some word could name files that are not among them. */
export function accessesOf(
  touches: Touch[],
  folders: Folders,
  { disk }: Policy,
): { accesses: Access[]; isComplete: boolean } {
  const accesses: Access[] = []
  let isComplete = true
  for (const touch of touches) {
    const { kind, isDeep, isGuess, followsLinks } = touch
    const paths = pathsTouched(touch, folders, disk)
    isComplete &&= paths !== undefined && !(followsLinks && paths.some((path) => disk.kindOf(path) === 'folder'))
    for (const path of paths ?? [])
      if (!isGuess || disk.kindOf(path))
        accesses.push({ kind, path: path.replace(/\/\.(?=\/|$)/g, ''), real: disk.realPath(path), isDeep })
  }
  return { accesses, isComplete }
}

export const restrictionOn = (policy: Policy, accesses: Access[]): Judgement | undefined =>
  strictest(
    accesses.flatMap((access) => {
      const restriction = pathRestriction(policy, access)
      return restriction
        ? {
            ...restriction,
            reason: `it would ${access.kind === 'write' ? 'write' : 'read'} ${access.real}, and ${restriction.reason}`,
          }
        : []
    }),
  )
