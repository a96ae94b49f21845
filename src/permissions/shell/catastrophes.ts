/** The few commands that are refused in every mode. It guards against a slip, and is no defence against intent. */
import type { Disk } from '../../core/permission'
import { isInside } from '../../core/text'
import type { CommandPart } from './analyze'
import { pathsOf } from './paths'
import { type Arg, literal, programOf } from './words'

const SYSTEM_FOLDER = /^\/(bin|boot|dev|etc|home|lib|lib64|opt|root|sbin|usr|var|Applications|Library|System|Users)$/
const DISK_DEVICE = /^\/dev\/((s|h|v|xv)d[a-z]|nvme\d|mmcblk\d|md\d|dm-\d|r?disk|mapper\/)/

export const isDiskDevice = (path: string): boolean => DISK_DEVICE.test(path)

/** What the command would destroy, if it is one of them. */
export function catastropheOf(
  { words: [name, ...args], folders }: CommandPart,
  home: string,
  disk: Disk,
): string | undefined {
  const program = programOf(name)
  const has = (flag: RegExp) => args.some(({ value }) => flag.test(value))
  function vitalFolder(candidates: Arg[]): string | undefined {
    // `folder/*` empties the folder, and a link to it is followed only through a slash.
    const wholes = candidates.map((arg) =>
      arg.glob && /(^|\/)\*+\/?$/.test(arg.value) ? literal(arg.value.replace(/\*+\/?$/, '.')) : arg,
    )
    const paths = wholes
      .flatMap((arg) => pathsOf(arg, folders, disk) ?? [])
      .map((path) => (/\/\.{0,2}$/.test(path) ? disk.realPath(path) : path.replace(/\/(\.?\/)+/g, '/')))
    return paths.find((path) => SYSTEM_FOLDER.test(path) || isInside(path, home) || isInside(path, disk.realPath(home)))
  }
  const operands = args.filter(({ value }) => !value.startsWith('-'))

  if (/^(mkfs(\..+)?|mke2fs|mkswap|newfs(_.+)?|wipefs|blkdiscard|shred)$/.test(program) && has(DISK_DEVICE))
    return 'format a disk'
  if (program === 'diskutil' && has(/^(erase|zero|secureErase|partitionDisk|reformat)/i)) return 'format a disk'
  if (program === 'dd' && args.some(({ value }) => value.startsWith('of=') && isDiskDevice(value.slice(3))))
    return 'overwrite a disk'

  const isRecursive =
    program === 'rm' ? has(/^-\w*[rR]|^--r/) : /^ch(mod|own|grp)$/.test(program) && has(/^-\w*R|^--rec/)
  const deletesAll =
    program === 'find' && has(/^-delete$/) && !has(/^-(i?name|i?path|i?regex|[acm](time|min)|empty|size|newer|user)$/)
  const folder = isRecursive || deletesAll ? vitalFolder(operands) : undefined
  return (
    folder &&
    (program.startsWith('ch')
      ? folder === '/' || SYSTEM_FOLDER.test(folder)
        ? `change every file in ${folder}`
        : undefined
      : `wipe ${folder}`)
  )
}
