/** The few commands that are refused in every mode. It guards against a slip, and is no defence against intent. */
import type { Disk } from '../../core/permission'
import { isInside, normalizePath } from '../../core/text'
import type { Folders } from './folders'
import type { CommandPart } from './parts'
import { pathsOf } from './paths'
import { type Arg, literal, programOf } from './words'

const SYSTEM_FOLDER = /^\/(bin|boot|dev|etc|home|lib|lib64|opt|root|sbin|usr|var|Applications|Library|System|Users)$/
const DISK_DEVICE = /^\/dev\/((s|h|v|xv)d[a-z]|nvme\d|mmcblk\d|md\d|dm-\d|r?disk|mapper\/)/

export const isDiskDevice = (path: string): boolean => DISK_DEVICE.test(path)

const FIND_FILTER = /^-(i?l?name|i?path|i?regex|[acm](time|min)|empty|size|newer|user|xtype)$/

/** The folders that the operands name as a whole. */
function wholeFolders(args: Arg[], folders: Folders, disk: Disk): string[] {
  // `folder/*` empties the folder.
  const whole = (arg: Arg) =>
    arg.glob && /(^|\/)\*+\/?$/.test(arg.value) ? literal(arg.value.replace(/\*+\/?$/, '.')) : arg
  return args
    .filter(({ value }) => !value.startsWith('-'))
    .flatMap((arg) => pathsOf(whole(arg), folders, disk) ?? [])
    .flatMap((path) => {
      // A link at the end is followed only through a slash.
      const last = /\/\.{0,2}$/.test(path) ? path.length : path.lastIndexOf('/')
      return [normalizePath(path), normalizePath(`${disk.realPath(path.slice(0, last) || '/')}${path.slice(last)}`)]
    })
}

/** What the command would destroy, if it is one of them. */
export function catastropheOf(
  { words: [name, ...args], folders }: CommandPart,
  home: string,
  disk: Disk,
): string | undefined {
  const program = programOf(name)
  const has = (flag: RegExp) => args.some(({ value }) => flag.test(value))

  if (/^(mkfs(\..+)?|mke2fs|mkswap|newfs(_.+)?|wipefs|blkdiscard|shred)$/.test(program) && has(DISK_DEVICE))
    return 'format a disk'
  if (program === 'diskutil' && has(/^(erase|zero|secureErase|partitionDisk|reformat)/i)) return 'format a disk'
  if (program === 'dd' && args.some(({ value }) => value.startsWith('of=') && isDiskDevice(value.slice(3))))
    return 'overwrite a disk'

  const isSystem = (path: string) => path === '/' || SYSTEM_FOLDER.test(path)
  if (/^ch(mod|own|grp)$/.test(program) && has(/^-\w*R|^--rec/)) {
    const folder = wholeFolders(args, folders, disk).find(isSystem)
    return folder && `change every file in ${folder}`
  }
  const wipes = program === 'rm' ? has(/^-\w*[rR]|^--r/) : program === 'find' && has(/^-delete$/) && !has(FIND_FILTER)
  if (!wipes) return undefined
  const holdsHome = (path: string) => isInside(path, home) || isInside(path, disk.realPath(home))
  const folder = wholeFolders(args, folders, disk).find((path) => isSystem(path) || holdsHome(path))
  return folder && `wipe ${folder}`
}
