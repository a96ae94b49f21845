/** Programs and builtins that run another command. */
import { has, parseOptions, valuesOf } from '../options'
import { GIT_GLOBALS } from '../programs/git'
import { type Arg, programOf } from '../words'
import { find, xargs } from './feeders'
import { prefix, transparent, type Unwrap, withOptions } from './inner'
import { SHELLS } from './shells'

const sudo = withOptions(
  { short: 'AEHnPSikvlsu:g:p:', long: 'user= group= preserve-env non-interactive' },
  (parsed) => {
    const { operands } = parsed
    // Through a shell, it reads commands from its input if it is given none, and expands variables once more.
    if (has(parsed, 'i', 's') && (operands.length === 0 || operands.some(({ value }) => value.includes('$'))))
      return 'hidden'
    return operands.length > 0 ? { commands: [operands], takesVariables: true, moves: has(parsed, 'i') } : undefined
  },
)

/** Git's configuration can name programs, so only settings that cannot are let through. */
const git: Unwrap = (args) => {
  const parsed = parseOptions(args, GIT_GLOBALS, true)
  if (!parsed) return 'hidden'
  const isHarmless = (setting: Arg) =>
    /^((user|color|advice|init)\.[\w.]+|core\.quotepath|commit\.gpgsign)=/i.test(setting.value)
  return valuesOf(parsed, 'c').every(isHarmless) ? undefined : 'hidden'
}

const hiddenWith =
  (flag: RegExp): Unwrap =>
  (args) =>
    args.some((arg) => arg.open || flag.test(arg.value)) ? 'hidden' : undefined

const WRAPPERS = new Map<string, Unwrap>(
  Object.entries({
    ...SHELLS,

    // These add no power of their own.
    builtin: transparent(),
    command: withOptions({ short: 'pvV' }, (parsed) =>
      has(parsed, 'v', 'V') ? undefined : { commands: [parsed.operands], isTransparent: true },
    ),
    env: prefix({ short: 'i0u:', long: 'ignore-environment unset=' }, { isTransparent: true, takesVariables: true }),
    exec: transparent({ short: 'cl' }),
    nice: transparent({ short: 'n:0123456789', long: 'adjustment=' }),
    nocorrect: transparent(),
    noglob: transparent(),
    nohup: transparent(),
    stdbuf: transparent({ short: 'i:o:e:', long: 'input= output= error=' }),
    time: transparent({ short: 'pvf:' }),
    timeout: transparent({ short: 'vs:k:', long: 'verbose foreground preserve-status signal= kill-after=' }, 1),
    xargs,

    // These need permission themselves, as well as for what they run.
    '-': prefix({}, { takesVariables: true }),
    busybox: prefix({}),
    caffeinate: prefix({ short: 'dimsut:w:' }),
    chroot: prefix({}, { skip: 1, moves: true }),
    doas: sudo,
    find,
    git,
    ionice: prefix({ short: 'tc:n:' }),
    repeat: prefix({}, { skip: 1 }),
    setsid: prefix({ short: 'cfw', long: 'ctty fork wait' }),
    strace: prefix({ short: 'fctTe:o:s:' }),
    sudo,
    taskset: prefix({ short: 'ac' }, { skip: 1 }),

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
