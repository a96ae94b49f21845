/** The forms of git that only look. */
import { type Grammar, parseOptions, valuesOf } from '../options'
import { type Arg, literal } from '../words'
import { type Describe, reads, type Touch, touch } from './use'

/** All that may come ahead of the subcommand, but for the options that name programs. */
export const GIT_GLOBALS: Grammar = {
  short: 'C:c:Ppvh',
  long: 'no-pager paginate git-dir= work-tree= namespace= bare no-optional-locks literal-pathspecs version help',
}

const LOOKS =
  /^(status|log|diff|show|blame|grep|shortlog|describe|ls-files|ls-tree|rev-parse|rev-list|merge-base|show-ref|check-ignore)$/

/** Options that write a file, run a program, or read outside the repository. Git accepts any unique start of a name. */
const UNSAFE = /^--(ou|ext(?!en)|textc|no-ind|show-sig|exclude-[fp]|help$)|^-O|%G/
const UNSAFE_IN: Record<string, RegExp> = {
  blame: /^-\w*S|^--(con|ignore-revs)/,
  grep: /^-\w*[Of]|^--(op|no-i|no-exc|unt)/,
  'ls-files': /^-\w*X/,
}

/** These also create and delete, so only their listing forms count. */
const LISTS: Record<string, RegExp> = {
  branch:
    /^(( (-[arv]+|--(all|remotes|verbose|show-current|list|merged|no-merged|no-color|sort=\S+)))*| --(list|contains) [^-\s]\S*)$/,
  tag: /^( (-l|--list)( [^-\s]\S*)?)?$/,
  remote: /^( -v| get-url [^-\s]\S*)?$/,
  config: /^( --get)? (user\.(name|email)|remote\.\w+\.url)$/,
  stash: /^ list$/,
  worktree: /^ list$/,
  reflog: /^( -\d+| -n \d+)?$/,
}

function onlyLooks(subcommand: string, args: Arg[]): boolean {
  if (Object.hasOwn(LISTS, subcommand))
    return !!LISTS[subcommand]?.test(args.map(({ value }) => ` ${value}`).join('')) && !args.some((arg) => arg.glob)
  // A wildcard at the start could match a file that is named like an option.
  const isUnsafe = ({ value, glob }: Arg) =>
    UNSAFE.test(value) || UNSAFE_IN[subcommand]?.test(value) || (glob && /^[-*?[]/.test(value))
  return LOOKS.test(subcommand) && !args.some(isUnsafe)
}

export const git: Describe = (args) => {
  const parsed = parseOptions(args, { short: 'C:P', long: 'no-pager no-optional-locks version' }, true)
  if (!parsed) return undefined
  const [subcommand, ...rest] = parsed.operands
  const [folder, ...furtherFolders] = valuesOf(parsed, 'C')
  if (furtherFolders.length > 0 || (folder && rest.some((arg) => arg.glob))) return undefined
  // This is how a secret is taken out of git, and it opens no file.
  if (
    subcommand?.value === 'rm' &&
    rest.some(({ value }) => value === '--cached') &&
    rest.every(({ value }) => /^(--cached|-r|[^-].*)$/.test(value))
  )
    return { nature: 'unknown', touches: [] }
  if (subcommand && !onlyLooks(subcommand.value, rest)) return undefined

  const repository = folder ?? literal('.')
  const inRepository = (arg: Arg) =>
    !folder || arg.value.startsWith('/') ? arg : literal(`${folder.value}/${arg.value}`)
  // `HEAD:.env` names a file too.
  const afterColon = ({ value }: Arg) => (value.includes(':') ? literal(value.slice(value.lastIndexOf(':') + 1)) : [])
  const named = [...rest, ...rest.flatMap(afterColon)]
    .filter(({ value }) => value)
    .map(
      (arg): Touch => ({
        kind: subcommand?.value === 'check-ignore' ? 'list' : 'read',
        arg: inRepository(arg),
        isGuess: true,
      }),
    )
  const whole = subcommand?.value === 'grep' ? touch('read', [repository], true) : touch('list', [repository])
  return { ...reads([...whole, ...named]), repository }
}
