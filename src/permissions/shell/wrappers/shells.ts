/** Whatever takes a script as text. */
import { type Grammar, has, valuesOf } from '../options'
import { type Arg, isSettled, isStream, literal } from '../words'
import { prefix, type Unwrap, withOptions } from './inner'

const joined = (args: Arg[]): Arg[] | undefined =>
  args.every(isSettled) ? [literal(args.map((arg) => arg.value).join(' '))] : undefined

/** A script from a pipe or a device is made on the spot. One in a file is beyond rules, like any program. */
const scriptFile = (file: Arg): ReturnType<Unwrap> => (file.open || isStream(file) ? 'hidden' : undefined)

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
    // Some settings change how the script is read: with `keyword`, an argument can set a variable.
    const isStrictness = (setting: Arg) => /^(errexit|nounset|pipefail|xtrace)$/.test(setting.value)
    if (!valuesOf(parsed, 'o').every(isStrictness)) return 'hidden'
    return { scripts: [first], isTransparent: !has(parsed, 'l', 'i', 'login') }
  })

/** `-c SCRIPT` at the end, or else a command after `skip` operands. */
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

const source: Unwrap = (args) =>
  args
    .filter((arg) => arg.value !== '--')
    .slice(0, 1)
    .map(scriptFile)[0]

export const SHELLS: Record<string, Unwrap> = {
  eval(args) {
    const scripts = joined(args[0]?.value === '--' ? args.slice(1) : args)
    return scripts ? { scripts, isTransparent: true } : 'hidden'
  },
  bash: shell(true),
  dash: shell(false),
  ksh: shell(false),
  sh: shell(false),
  zsh: shell(false),
  '.': source,
  source,
  flock: commandOption({ short: 'sxnuow:E:' }, 1),
  su: commandOption({}, 0),
  trap(args) {
    const [action] = args.filter((arg) => arg.value !== '--')
    if (action && !isSettled(action)) return 'hidden'
    return !action || /^-[lp]*$/.test(action.value) ? undefined : { scripts: [action], moves: true }
  },
  watch: withOptions({ short: 'dtgen:', long: 'interval=' }, ({ operands }) => {
    const scripts = joined(operands)
    return scripts ? { scripts } : 'hidden'
  }),
}
