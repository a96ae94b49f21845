import { parseOptions } from './options'
import type { Use } from './programs'
import { type Arg, literal } from './words'

const LOOKS =
  /^(status|log|diff|show|blame|shortlog|describe|ls-files|ls-tree|rev-parse|rev-list|merge-base|show-ref|check-ignore)$/

/** Options that write a file, run a program, or read outside the repository. Git accepts any unique start of a name. */
const UNSAFE = /^--(ou|ext|textc|no-ind|show-sig|contents|ignore-revs|exclude-from|exclude-per|help$)|^-[OX]|%G/

/** These also create and delete, so only their listing forms count. */
const LISTS: Record<string, RegExp> = {
  branch:
    /^(( (-[arv]+|--(all|remotes|verbose|show-current|list|merged|no-merged|no-color|sort=\S+)))*| --(list|contains) [^-\s]\S*)$/,
  tag: /^( (-l|--list)( [^-\s]\S*)?)?$/,
  remote: /^( -v| get-url [^-\s]\S*)?$/,
  stash: /^ list$/,
  worktree: /^ list$/,
  reflog: /^( -\d+| -n \d+)?$/,
}

/** Undefined unless the command only looks. */
export function gitUse(args: Arg[]): Use | undefined {
  const parsed = parseOptions(args, { short: 'C:P', long: 'no-pager no-optional-locks version' }, true)
  if (!parsed) return undefined
  const [subcommand, ...rest] = parsed.operands
  const folders = parsed.options.flatMap(([, folder]) => folder ?? [])
  const name = subcommand?.value ?? ''
  const isListing = Object.hasOwn(LISTS, name) && LISTS[name]?.test(rest.map(({ value }) => ` ${value}`).join(''))
  const isUnsafe =
    rest.some(({ value, glob }) => UNSAFE.test(value) || (glob && /^[-*?[]/.test(value))) ||
    (name === 'blame' && rest.some(({ value }) => /^-\w*S/.test(value)))
  if (folders.length > 1 || isUnsafe || (subcommand && !LOOKS.test(name) && !isListing)) return undefined

  const [repository = literal('.')] = folders
  const inRepository = (arg: Arg): Arg =>
    folders.length === 0 || arg.value.startsWith('/') ? arg : literal(`${repository.value}/${arg.value}`)
  // `HEAD:.env` names a file too.
  const named = rest
    .flatMap((arg) => (arg.value.includes(':') ? [literal(arg.value.slice(arg.value.lastIndexOf(':') + 1))] : [arg]))
    .filter(({ value }) => value)
  return {
    nature: 'reads',
    repository,
    touches: [
      { kind: 'list', arg: repository },
      ...named.map((arg) => ({ kind: 'read' as const, arg: inRepository(arg), isGuess: true })),
    ],
  }
}
