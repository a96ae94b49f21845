/** xargs and find, which run a command with words that only they will know. */
import { type Arg, isSettled, literal } from '../words'
import { type Unwrap, withOptions } from './inner'

const FED: Arg = { value: '', source: '{}', open: 'fed' }

/** Arguments that hold the placeholder get their value only when it runs. */
const feed = (args: Arg[], placeholder: string): Arg[] =>
  args.map((arg) =>
    arg.value.includes(placeholder)
      ? { value: arg.value.slice(0, arg.value.indexOf(placeholder)), source: arg.source, open: arg.open ?? 'fed' }
      : arg,
  )

export const xargs = withOptions(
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

export const find: Unwrap = (args) => {
  const commands: Arg[][] = []
  const ends = (arg: Arg, index: number) => arg.value === ';' || (arg.value === '+' && args[index - 1]?.value === '{}')
  const mayBeAnything = (arg: Arg) => !isSettled(arg) && /^([-*?[]|$)/.test(arg.value)
  if (args.some((arg) => arg.open === 'many' || arg.open === 'fed')) return 'hidden'
  // One such word could be `-exec`, and a second the `;` that ends it.
  const unknowns = args.filter(mayBeAnything)
  if (unknowns.length > 0 && (args.some(ends) || unknowns.filter((arg) => arg.open).length > 1)) return 'hidden'
  for (const [start, { value }] of args.entries()) {
    if (!/^-(exec|ok)(dir)?$/.test(value)) continue
    const end = args.findIndex((arg, index) => index > start && ends(arg, index))
    commands.push(feed(args.slice(start + 1, end < 0 ? undefined : end), '{}'))
  }
  return commands.length > 0 ? { commands, moves: args.some(({ value }) => /^-(exec|ok)dir$/.test(value)) } : undefined
}
