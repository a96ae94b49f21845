/** Expands a word into paths, wildcards included. */
import type { Disk } from '../../core/permission'
import type { Folders } from './folders'
import type { Arg } from './words'

const MAX_MATCHES = 5000

const STANDARD_STREAMS = /^\/dev\/(null|zero|u?random|std(in|out|err)|fd\/(\d|63))$/

function matches(folder: string, segments: string[], disk: Disk): string[] | undefined {
  let found = [folder]
  for (const segment of segments.filter(Boolean)) {
    const wildcards = segment.replace(/\\./g, '').match(/\.\*?/g) ?? []
    // zsh takes `**` to any depth, and many stars make matching slow.
    if (segment.includes('.*.*') || wildcards.length > 6) return undefined
    if (wildcards.length === 0) {
      found = found.map((path) => `${path}/${segment.replace(/\\(.)/g, '$1')}`)
      continue
    }
    const pattern = new RegExp(`^${segment}$`, 'su')
    const isCandidate = (name: string) => (segment.startsWith('\\.') || !name.startsWith('.')) && pattern.test(name)
    // Before version 5.2, bash's `.*` matches `..` too.
    found = found.flatMap((path) =>
      ['..', ...disk.namesIn(path || '/')].filter(isCandidate).map((name) => `${path}/${name}`),
    )
    if (found.length > MAX_MATCHES) return undefined
  }
  return found
}

/** Every path that the word could name, with `..` left for the system to follow. Undefined if that cannot be known. */
export function pathsOf(arg: Arg, folders: Folders, disk: Disk): string[] | undefined {
  if (arg.open) return undefined
  if (STANDARD_STREAMS.test(arg.value) || arg.value === '') return []
  const starts = arg.value.startsWith('/') ? [''] : folders?.map((folder) => (folder === '/' ? '' : folder))
  if (!starts) return undefined
  const written = starts.map((start) => (arg.value.startsWith('/') ? arg.value : `${start}/${arg.value}`))
  const { glob } = arg
  if (!glob) return written
  // A pattern that matches nothing is passed on as it was written.
  const expanded = starts.map((start) => matches(start, glob, disk))
  // A file that is named like an option would be taken for one.
  const isDoubtful = expanded.some(
    (paths, index) => !paths || paths.some((path) => path.startsWith(`${starts[index]}/-`)),
  )
  return (isDoubtful && !arg.value.startsWith('./')) || expanded.includes(undefined)
    ? undefined
    : [...written, ...expanded.flatMap((paths) => paths ?? [])]
}
