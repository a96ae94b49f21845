/** Shell patterns against commands. A rule that allows must match what is written; one that restricts, anything that it could mean. */
import { matchesWildcard } from '../../core/wildcard'
import { parseOptions } from './options'
import type { CommandPart } from './parts'
import { GIT_GLOBALS } from './programs/git'
import { type Arg, programOf, quoted, sourceOf } from './words'

const MAX_GLOBAL_OPTIONS = 32
const ANYTHING: Arg = { value: '', source: '', open: 'many' }

/** `foo *` also matches a bare `foo`. */
const fits = (pattern: string, text: string) =>
  matchesWildcard(pattern, text) || (pattern.endsWith(' *') && matchesWildcard(pattern.slice(0, -2), text))

/** Quotes stay on a word with a space in it, or `"git status"` would pass for two words. */
export const spelled = (args: readonly Arg[]): string =>
  args.map((arg) => (arg.open ? arg.source : quoted(arg.value))).join(' ')

function startOf(pattern: string): string {
  const star = pattern.indexOf('*')
  return star < 0 ? pattern : pattern.slice(0, star)
}

/** Spares most commands most rules, by dropping those that plainly start with another program's name. */
export function mayConcern<Item extends { pattern: string }>(
  items: Item[],
  { words: [name], variables, wrappedIn }: CommandPart,
): Item[] {
  const program = name.value
  if (variables.length > 0 || wrappedIn || name.source !== program || !/^[a-z][a-z\d-]*$/.test(program)) return items
  return items.filter(
    ({ pattern }) =>
      pattern[0] === '*' ||
      (pattern[0] === program[0] && (pattern.startsWith(program) || program.startsWith(startOf(pattern)))),
  )
}

export function allows(pattern: string, { words, variables, wrappedIn }: CommandPart): boolean {
  if ([...variables, ...words].some(({ open }) => open && open !== 'fed')) return false
  const isFed = words.some(({ open }) => open)
  const written = (args: Arg[]) => fits(pattern, spelled(args)) || fits(pattern, sourceOf(args))
  if (isFed && !pattern.endsWith('*')) return false
  // A pattern that starts with a wildcard has not named the variables, so it cannot vouch for them.
  if (variables.length > 0 && /^\w+=/.test(pattern)) return allowsAfter(pattern, variables, words)
  const [name, first, ...rest] = words
  if (
    variables.length === 0 &&
    (written(words) || (name.value === 'git' && first?.value === '--no-pager' && written([name, ...rest])))
  )
    return true
  // `sudo apt *` covers apt, and `sudo *` alone does not.
  return (
    !!wrappedIn &&
    variables.every(({ source }) => wrappedIn.some((arg) => arg.source === source)) &&
    startOf(pattern).split(' ').slice(1).includes(name.value) &&
    written(wrappedIn)
  )
}

/** A wildcard in a variable's value must not stretch over further variables, or over another program. */
function allowsAfter(pattern: string, variables: Arg[], words: Arg[]): boolean {
  const terms = pattern.split(' ')
  const rest = terms.slice(variables.length).join(' ')
  return (
    variables.every((variable, index) =>
      [variable.value, variable.source].some((text) => matchesWildcard(terms[index] ?? '', text)),
    ) &&
    (fits(rest, spelled(words)) || fits(rest, sourceOf(words)))
  )
}

/** The arguments from each word that could be the subcommand. Without a table, any option might take a value. */
function fromSubcommand(program: string, args: Arg[]): Arg[][] {
  const parsed = program === 'git' ? parseOptions(args, GIT_GLOBALS, true) : undefined
  if (parsed) return [args, parsed.operands]
  const views = [args]
  for (const [index, arg] of args.entries()) {
    if (index >= MAX_GLOBAL_OPTIONS) return [...views, [ANYTHING]]
    const isOption = /^[-+]/.test(arg.value)
    const mayBeValue = /^-[^=]*$/.test(args[index - 1]?.value ?? '')
    if (index > 0 && !isOption) views.push(args.slice(index))
    if (!isOption && !mayBeValue) break
    // It can split into an option and then a subcommand.
    if (arg.open === 'many') views.push([ANYTHING])
  }
  return views
}

/** `maybe` where the answer depends on what a variable or a wildcard turns into. */
export function restricts(
  pattern: string,
  { words: [name, ...args], variables }: Pick<CommandPart, 'words' | 'variables'>,
): 'yes' | 'maybe' | 'no' {
  const start = startOf(pattern)
  const programs = [
    programOf(name),
    name.value,
    ...(variables.length > 0 ? [`${sourceOf(variables)} ${name.value}`] : []),
  ].filter((program) => program.startsWith(start) || start.startsWith(`${program} `))
  let answer: 'maybe' | 'no' = 'no'
  for (const program of programs) {
    for (const view of fromSubcommand(programOf(name), args)) {
      const text = (words: string[]) => [program, ...words].join(' ')
      if (
        fits(pattern, text(view.map((arg) => (arg.open ? arg.source : arg.value)))) ||
        fits(pattern, text(view.map((arg) => arg.source)))
      )
        return 'yes'
      const uncertain = view.findIndex((arg) => arg.open || (arg.glob && couldSpell(arg.glob, pattern)))
      if (uncertain < 0) continue
      const before = view.slice(0, uncertain).map((arg) => arg.value)
      const known = text([...before, view[uncertain]?.open ? view[uncertain].value : ''])
      if (`${start} `.startsWith(known) || (pattern.includes('*') && known.startsWith(start))) answer = 'maybe'
    }
  }
  return answer
}

/** Whether a file of the right name would turn the wildcard into one of the rule's words. */
function couldSpell(glob: string[], pattern: string): boolean {
  const source = glob.join('/')
  if (source.split('.*').length > 6) return true
  const wildcard = new RegExp(`^${source}$`, 's')
  return pattern
    .split(' ')
    .slice(1)
    .some((word) => (word.includes('*') ? word !== '*' : wildcard.test(word)))
}
