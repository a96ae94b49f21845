/** Finds every command and redirection in a script, however deeply it is nested or wrapped. */
import {
  type AndOr,
  type Command,
  forEachChild,
  type ParsedScript,
  parse,
  type Redirect,
  type SyntaxNode,
} from 'unbash'
import {
  assignmentDoubt,
  doubtAbout,
  isDormantCode,
  isHarmlessVariable,
  namesObeyedVariable,
  takesNames,
  textDoubt,
} from './doubts'
import { destination, either, type Folders } from './folders'
import { type Input, inputOf } from './input'
import type { CommandPart, Part } from './parts'
import { type Arg, expand, isSettled, programOf, sourceOf } from './words'
import { unwrap } from './wrappers'
import type { Inner } from './wrappers/inner'

const MAX_DEPTH = 16

/** A `cd` within these ends with them. */
const SUBSHELLS = new Set(['Subshell', 'CommandExpansion', 'ProcessSubstitution'])
/** A `cd` within these can happen any number of times. */
const REPEATED = new Set(['While', 'For', 'ArithmeticFor', 'Select', 'Function'])

type Words = CommandPart['words']

/** What a command inherits from the line that it is on, and from its wrappers. */
type Context = Pick<CommandPart, 'variables' | 'wrappedIn'> & { input: Input }

const isAssignment = (arg: Arg) => arg.value.includes('=') && arg.open !== 'many'

export function analyze(source: string, start: { cwd: string; home: string }): Part[] {
  const parts: Part[] = []
  let folders: Folders = [start.cwd]
  let depth = 0
  let [evaluatesText, holdsDormantCode] = [false, false]

  const doubt = (level: 'unsure' | 'hidden', text: string, why: string) =>
    void parts.push({ kind: 'doubt', level, text, why })
  const known = () => ({ HOME: start.home, PWD: folders?.length === 1 ? folders[0] : undefined })

  function script(text: string): void {
    const found = textDoubt(text)
    if (found) doubt(found.level, text, found.why)
    visit(parse(text))
  }

  function nested(node: ParsedScript): void {
    if (depth >= MAX_DEPTH) return void doubt('hidden', source, 'it is nested too deeply to follow')
    depth++
    forEachChild(node, visit)
    depth--
  }

  function visit(node: SyntaxNode): void {
    const found = doubtAbout(node)
    if (found) doubt(found.level, found.text, found.why)
    evaluatesText ||= !!found?.evaluates
    holdsDormantCode ||= isDormantCode(node)

    const before = folders
    if (node.type === 'AndOr' && node.operators.every((operator) => operator === '&&')) chain(node)
    else if (node.type === 'Command') command(node)
    else if (node.type === 'Script') nested(node)
    else forEachChild(node, visit)
    if (node.type === 'Redirect') redirect(node)
    if (SUBSHELLS.has(node.type)) folders = before
    if (folders !== before && REPEATED.has(node.type)) {
      doubt('unsure', 'cd', 'it changes folder in a loop or a function')
      folders = undefined
    }
  }

  /** Along `a && b && c` each `cd` has succeeded. After it, any of them may have failed. */
  function chain(node: AndOr): void {
    let visited = folders
    for (const link of node.commands) {
      const arrival = link.type === 'Command' ? command(link) : visit(link)
      visited = either(visited, folders)
      if (arrival) folders = arrival
    }
    folders = visited
  }

  function redirect({ operator, target }: Redirect): void {
    for (const arg of target ? expand(target, known()) : []) {
      if (operator.endsWith('&') && !arg.open && /^(\d+-?|-)$/.test(arg.value)) continue
      if (operator.startsWith('<')) parts.push({ kind: 'redirect', access: 'read', target: arg, folders })
      if (operator.includes('>')) parts.push({ kind: 'redirect', access: 'write', target: arg, folders })
    }
  }

  /** Returns where a plain `cd` leads if it succeeds. */
  function command(node: Command): Folders {
    forEachChild(node, visit)
    const variables = node.prefix.flatMap((word) => (word.type === 'Assignment' ? expand(word, known()) : []))
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => expand(word, known()))
    const [name, ...args] = words
    if (!name) {
      for (const variable of variables)
        doubt(
          assignmentDoubt(variable.value),
          variable.source,
          'it sets a variable, which can change what later commands do',
        )
      return undefined
    }
    const from = folders
    run([name, ...args], { variables, wrappedIn: undefined, input: inputOf(node, known()) })
    return name.value === 'cd' ? destination(args, from, start.home) : undefined
  }

  function run(words: Words, context: Context): void {
    const [name, ...args] = words
    const text = sourceOf(words)
    if (!isSettled(name)) return void doubt('hidden', text, 'the program to run is not known until it runs')

    const variables = context.variables.filter((variable) => !isHarmlessVariable(variable))
    const inner = depth < MAX_DEPTH ? unwrap(words) : 'hidden'
    const isWrapper = typeof inner === 'object' && !!inner.isTransparent
    parts.push({ kind: 'command', words, variables, folders, isWrapper, wrappedIn: context.wrappedIn })
    if (inner === 'hidden') return void doubt('hidden', text, 'what it would run cannot be read from the command line')

    const program = programOf(name)
    if (takesNames(program, args)) {
      evaluatesText = true
      if (args.some(namesObeyedVariable)) doubt('hidden', text, 'it sets a variable that the shell itself obeys')
    }
    if (program === 'cd') folders = either(folders, destination(args, folders, start.home))
    if (/^(pushd|popd|chdir)$/.test(program)) folders = undefined
    const input = program === 'xargs' ? undefined : context.input
    if (inner) runInner(inner, text, { variables, wrappedIn: context.wrappedIn ?? words, input })
  }

  function runInner(inner: Inner, wrapper: string, context: Context): void {
    const { variables, input } = context
    const scripts = [...(inner.scripts ?? []), ...(inner.readsScript && typeof input === 'object' ? [input] : [])]
    if (inner.readsScript && !input) doubt('hidden', wrapper, 'it runs whatever arrives on its standard input')
    for (const variable of scripts.length > 0 ? variables : [])
      doubt(assignmentDoubt(variable.value), variable.source, 'it sets a variable for a nested shell')

    const outside = folders
    if (inner.moves) folders = undefined
    depth++
    for (const words of inner.commands ?? []) {
      const first = inner.takesVariables ? words.findIndex((arg) => !isAssignment(arg)) : 0
      const [name, ...args] = first < 0 ? [] : words.slice(first)
      if (name) run([name, ...args], { ...context, variables: [...variables, ...words.slice(0, first)] })
      else if (words.length > 0) doubt('unsure', wrapper, 'it prints the environment')
    }
    for (const each of scripts) script(each.value)
    depth--
    if (inner.moves) folders = outside
  }

  try {
    script(source)
  } catch {
    doubt('hidden', source, 'it is nested too deeply to follow')
  }
  if (evaluatesText && holdsDormantCode)
    doubt('hidden', source, 'it holds quoted code, and evaluates text that could run it')
  return parts
}
