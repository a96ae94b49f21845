/** Programs and builtins that run another command, and how to find it among their arguments. */
import { type Grammar, has, type Parsed, parseOptions } from './options'
import { type Arg, literal, programOf } from './words'

export interface Inner {
  commands?: Arg[][]
  scripts?: Arg[]
  /** It runs whatever is on its standard input. */
  readsScript?: true
  /** It adds no power of its own, so the inner command's permission is enough. */
  isTransparent?: boolean
  /** The inner command starts in another folder. */
  moves?: boolean
}

/** `hidden`: it runs something, and there is no telling what. Undefined: it is an ordinary command. */
type Unwrap = (args: Arg[]) => Inner | 'hidden' | undefined

const FED: Arg = { value: '', source: '{}', open: 'fed' }

const isSettled = (arg: Arg) => !arg.open && !arg.glob

const joined = (args: Arg[]): Arg[] | undefined =>
  args.every(isSettled) ? [literal(args.map((arg) => arg.value).join(' '))] : undefined

function withOptions(grammar: Grammar, read: (parsed: Parsed) => ReturnType<Unwrap>): Unwrap {
  return (args) => {
    const parsed = parseOptions(args, { ...grammar, long: `${grammar.long ?? ''} help version` }, true)
    return parsed ? read(parsed) : 'hidden'
  }
}

/** The command follows the options and `skip` operands. */
const prefix = (grammar: Grammar, { skip = 0, ...traits }: Inner & { skip?: number } = {}): Unwrap =>
  withOptions(grammar, ({ operands }) => {
    if (operands.slice(0, skip).some((arg) => arg.open === 'many' || arg.glob)) return 'hidden'
    return operands.length > skip ? { commands: [operands.slice(skip)], ...traits } : undefined
  })

const transparent = (grammar: Grammar = {}, skip = 0) => prefix(grammar, { skip, isTransparent: true })

/** Arguments that hold the placeholder get their value only when it runs. */
const feed = (args: Arg[], placeholder: string): Arg[] =>
  args.map((arg) =>
    !arg.open && arg.value.includes(placeholder)
      ? { value: arg.value.slice(0, arg.value.indexOf(placeholder)), source: arg.source, open: 'fed' }
      : arg,
  )

const xargs = withOptions(
  { short: '0rtxI:n:P:L:d:s:E:', long: 'null no-run-if-empty verbose max-args= max-procs= delimiter=' },
  ({ options, operands }) => {
    const placeholder = options.findLast(([name]) => name === 'I')?.[1]
    const command = operands.length > 0 ? operands : [literal('echo')]
    if (placeholder && !isSettled(placeholder)) return 'hidden'
    // A later -n or -L turns replacing off again, and the words are appended after all.
    const appends = !placeholder || options.some(([name]) => /^(n|L|max-args)$/.test(name))
    return {
      commands: [[...(placeholder ? feed(command, placeholder.value) : command), ...(appends ? [FED] : [])]],
      isTransparent: true,
    }
  },
)

const find: Unwrap = (args) => {
  const commands: Arg[][] = []
  const ends = (arg: Arg, index: number) => arg.value === ';' || (arg.value === '+' && args[index - 1]?.value === '{}')
  const mayBeAnything = (arg: Arg) => arg.open && /^(-|$)/.test(arg.value)
  if (args.some((arg) => arg.open === 'many' || arg.open === 'fed')) return 'hidden'
  if (args.some(mayBeAnything) && (args.some(ends) || args.filter(mayBeAnything).length > 1)) return 'hidden'
  for (const [start, { value }] of args.entries()) {
    if (!/^-(exec|ok)(dir)?$/.test(value)) continue
    const end = args.findIndex((arg, index) => index > start && ends(arg, index))
    commands.push(feed(args.slice(start + 1, end < 0 ? undefined : end), '{}'))
  }
  return commands.length > 0 ? { commands, moves: args.some(({ value }) => /^-(exec|ok)dir$/.test(value)) } : undefined
}

/** A script from a pipe or a device is made on the spot. One in a file is beyond rules, like any program. */
const scriptFile = (file: Arg): ReturnType<Unwrap> =>
  file.open || /^\/(dev|proc)\//.test(file.value) ? 'hidden' : undefined

// Another shell would read these differently from bash, whose grammar this is.
const BASH_ONLY = /\$'|\$"|\$\[|\[\[|(?<!\$)\(\(|&>/

const shell = (isBash: boolean) =>
  withOptions({ short: 'ceuxvnlisfo:', long: 'norc noprofile login posix' }, (parsed) => {
    const [first] = parsed.operands
    if (has(parsed, 'help', 'version') || first?.value.startsWith('+') || first?.value === '-')
      return first ? 'hidden' : undefined
    if (!has(parsed, 'c'))
      return first && !has(parsed, 's') ? scriptFile(first) : isBash ? { readsScript: true } : 'hidden'
    if (!first || !isSettled(first) || (!isBash && BASH_ONLY.test(first.value))) return 'hidden'
    return { scripts: [first], isTransparent: !has(parsed, 'l', 'i', 'login') }
  })

const commandOption =
  (grammar: Grammar, skip: number): Unwrap =>
  (args) => {
    const at = args.findIndex(({ value }) => value === '-c' || value === '--command')
    const script = args[at + 1]
    if (at < 0) return skip > 0 ? prefix(grammar, { skip })(args) : 'hidden'
    return script && args.every(isSettled) && at === args.length - 2
      ? { scripts: [script], commands: at > skip ? [args.slice(skip)] : [] }
      : 'hidden'
  }

const sudo = withOptions(
  { short: 'AEHnPSkvlu:g:p:', long: 'user= group= preserve-env non-interactive' },
  ({ operands }) => (operands.length > 0 ? { commands: [operands] } : undefined),
)

const source: Unwrap = (args) =>
  args
    .filter((arg) => arg.value !== '--')
    .slice(0, 1)
    .map(scriptFile)[0]

/** Git's configuration can name programs, so only settings that cannot are let through. */
const git: Unwrap = (args) => {
  const globals = {
    short: 'C:c:Pp',
    long: 'no-pager paginate git-dir= work-tree= namespace= bare no-optional-locks literal-pathspecs version help',
  }
  const parsed = parseOptions(args, globals, true)
  if (!parsed) return args[0]?.value.startsWith('-') ? 'hidden' : undefined
  const isHarmless = (setting?: Arg) =>
    /^((user|color|advice|init)\.[\w.]+|core\.quotepath|commit\.gpgsign)=/i.test(setting?.value ?? '')
  return parsed.options.some(([name, setting]) => name === 'c' && !isHarmless(setting)) ? 'hidden' : undefined
}

const hiddenWith =
  (flag: RegExp): Unwrap =>
  (args) =>
    args.some((arg) => arg.open || flag.test(arg.value)) ? 'hidden' : undefined

const WRAPPERS = new Map<string, Unwrap>(
  Object.entries({
    builtin: transparent(),
    command: withOptions({ short: 'pvV' }, (parsed) =>
      has(parsed, 'v', 'V') ? undefined : { commands: [parsed.operands], isTransparent: true },
    ),
    env: transparent({ short: 'i0u:', long: 'ignore-environment unset=' }),
    exec: transparent({ short: 'cl' }),
    nice: transparent({ short: 'n:0123456789', long: 'adjustment=' }),
    nocorrect: transparent(),
    noglob: transparent(),
    nohup: transparent(),
    stdbuf: transparent({ short: 'i:o:e:', long: 'input= output= error=' }),
    time: transparent({ short: 'pvf:' }),
    timeout: transparent({ short: 'vs:k:', long: 'verbose foreground preserve-status signal= kill-after=' }, 1),
    xargs,
    eval(args) {
      const scripts = joined(args[0]?.value === '--' ? args.slice(1) : args)
      return scripts ? { scripts, isTransparent: true } : 'hidden'
    },
    bash: shell(true),
    dash: shell(false),
    ksh: shell(false),
    sh: shell(false),
    zsh: shell(false),

    '-': prefix({}),
    '.': source,
    source,
    busybox: prefix({}),
    caffeinate: prefix({ short: 'dimsut:w:' }),
    chroot: prefix({}, { skip: 1, moves: true }),
    doas: sudo,
    find,
    flock: commandOption({ short: 'sxnuow:E:' }, 1),
    git,
    ionice: prefix({ short: 'tc:n:' }),
    repeat: prefix({}, { skip: 1 }),
    setsid: prefix({ short: 'cfw', long: 'ctty fork wait' }),
    strace: prefix({ short: 'fctTe:o:s:' }),
    su: commandOption({}, 0),
    sudo,
    taskset: prefix({ short: 'ac' }, { skip: 1 }),
    trap(args) {
      const [action] = args.filter((arg) => arg.value !== '--')
      return !action || (isSettled(action) && action.value.startsWith('-'))
        ? undefined
        : isSettled(action)
          ? { scripts: [action], moves: true }
          : 'hidden'
    },
    watch: withOptions({ short: 'dtgen:', long: 'interval=' }, ({ operands }) => {
      const scripts = joined(operands)
      return scripts ? { scripts } : 'hidden'
    }),

    // These change what a later name means, or take code as an option.
    alias: hiddenWith(/=/),
    bind: hiddenWith(/./),
    compgen: hiddenWith(/^-.*[CFW]/),
    enable: hiddenWith(/./),
    fc: () => 'hidden',
    hash: hiddenWith(/^-.*p|=/),
    jobs: hiddenWith(/^-.*x/),
    mapfile: hiddenWith(/^-.*C/),
    readarray: hiddenWith(/^-.*C/),
  } satisfies Record<string, Unwrap>),
)

export function unwrap([name, ...args]: [Arg, ...Arg[]]): ReturnType<Unwrap> {
  const inner = WRAPPERS.get(programOf(name))?.(args)
  // `./env` is whatever the repository put there.
  return typeof inner === 'object' && name.value !== programOf(name) ? { ...inner, isTransparent: false } : inner
}
