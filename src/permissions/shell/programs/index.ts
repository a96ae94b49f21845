/** What well-known programs do with their arguments. Any doubt leaves a command unknown, which is always safe. */
import { type Arg, programOf } from '../words'
import { git } from './git'
import { READERS } from './readers'
import { SEARCHERS } from './searchers'
import { sed } from './sed'
import { guessedReads, reads, type Use } from './use'
import { WRITERS } from './writers'

const PROGRAMS = new Map(Object.entries({ ...READERS, ...SEARCHERS, ...WRITERS, git, sed }))

/** Left out are tools that a project's own files can redirect, such as cargo, go and yarn. */
const TELLS_VERSION = /^(node|npm|bun|python3?|pip3?|ruby|java|gcc|clang|make|cmake|bash|zsh)$/

export function useOf([name, ...args]: [Arg, ...Arg[]]): Use {
  const program = programOf(name)
  const isVersion =
    TELLS_VERSION.test(program) &&
    args.length === 1 &&
    (args[0]?.value === '--version' || (args[0]?.value === '-v' && /^(node|npm|bun)$/.test(program)))
  const use = isVersion ? reads() : PROGRAMS.get(program)?.(args)
  if (!use) return { nature: 'unknown', touches: guessedReads(args) }
  // `./ls` is whatever the repository put there, and an open argument can be any option.
  const isCertain = name.value === program && args.every((arg) => !arg.open)
  return isCertain ? use : { ...use, nature: 'unknown' }
}
