/** Finds every command and redirection in a script, however deeply it is nested or wrapped. */

import { type AndOr, type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash'
import { normalizePath } from '../../core/text'
import { assignmentDoubt, doubtAbout, EVALUATES_NAMES, isHarmlessVariable, textDoubt } from './doubts'
import { type Arg, expand, literal, programOf, sourceOf } from './words'
import { unwrap } from './wrappers'

const MAX_DEPTH = 12
const MAX_FOLDERS = 16

/** Where a command might start. Undefined once that cannot be known. */
export type Folders = readonly string[] | undefined

export interface CommandPart {
  kind: 'command'
  words: [Arg, ...Arg[]]
  /** Variables set for it that could change what it does. */
  variables: Arg[]
  folders: Folders
  /** It only runs another command, which is judged in its place. */
  isWrapper: boolean
  /** The outermost wrapper's words, which a rule may spell out in full. */
  wrappedIn: Arg[] | undefined
}

export type Part =
  | CommandPart
  | { kind: 'redirect'; access: 'read' | 'write'; target: Arg; folders: Folders }
  /** `unsure`: no pattern may allow it. `hidden`: it could also be running any command at all. */
  | { kind: 'doubt'; level: 'unsure' | 'hidden'; text: string; why: string }

export function analyze(source: string, start: { cwd: string; home: string }): Part[] {
  const parts: Part[] = []
  let folders: Folders = [start.cwd]
  let depth = 0
  let [evaluatesText, holdsDormantCode] = [false, false]

  const doubt = (level: 'unsure' | 'hidden', text: string, why: string) =>
    void parts.push({ kind: 'doubt', level, text, why })
  const known = () => ({ HOME: start.home, PWD: folders?.length === 1 ? folders[0] : undefined })
  const either = (a: Folders, b: Folders): Folders =>
    a && b && a.length + b.length <= MAX_FOLDERS ? [...new Set([...a, ...b])] : undefined

  function script(text: string): void {
    const found = textDoubt(text)
    if (found) doubt(found.level, text, found.why)
    if (depth >= MAX_DEPTH) return void doubt('hidden', text, 'it is nested too deeply to follow')
    depth++
    visit(parse(text))
    depth--
  }

  function visit(node: SyntaxNode): void {
    const found = doubtAbout(node)
    if (found) doubt(found.level, found.text, found.why)
    evaluatesText ||= !!found?.evaluates
    if ('value' in node && typeof node.value === 'string' && (node.type !== 'Word' || !node.parts))
      holdsDormantCode ||= /[$`]/.test(node.value)
    if (node.type === 'HereDocBody') holdsDormantCode ||= /[$`]/.test(node.text)

    const before = folders
    if (node.type === 'AndOr' && node.operators.every((operator) => operator === '&&')) chain(node)
    else if (node.type === 'Command') command(node)
    else forEachChild(node, visit)
    if (node.type === 'Redirect') redirect(node)
    if (folders !== before && /^(While|For|ArithmeticFor|Select|Function)$/.test(node.type)) {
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
    const [from, input] = [folders, inputOf(node)]
    run(words, variables, undefined, input)
    return name.value === 'cd' ? destination(args, from) : undefined
  }

  /** The text on standard input, if the command line gives it; `file` if a file does. */
  function inputOf({ redirects }: Command): Arg | 'file' | undefined {
    const last = redirects.findLast(({ operator, descriptor }) => operator.startsWith('<') && !descriptor)
    if (!last || redirects.some(({ descriptor }) => descriptor?.type === 'FileDescriptor' && descriptor.value === 0))
      return undefined
    if (last.type === 'HereDoc')
      return last.operator === '<<' && (last.delimiter?.quoted || !/[$`\\]/.test(last.body.text))
        ? literal(last.body.text)
        : undefined
    const [target] = last.target ? expand(last.target, known()) : []
    if (!target || target.open || target.glob) return undefined
    if (last.type === 'HereString') return last.target?.text.includes('{') ? undefined : target
    return last.operator === '<' && !/^\/(dev|proc)\//.test(target.value) ? 'file' : undefined
  }

  function destination(args: Arg[], from: Folders): Folders {
    const [target = literal(start.home), ...others] = args
    if (others.length > 0 || target.open || target.glob || /^[-+]/.test(target.value)) return undefined
    // The shell takes `..` off the path as written, where the system would follow links first.
    return target.value.startsWith('/')
      ? [normalizePath(target.value)]
      : from?.map((folder) => normalizePath(`${folder}/${target.value}`))
  }

  function run(all: Arg[], inherited: Arg[], wrappedIn: Arg[] | undefined, input: Arg | 'file' | undefined): void {
    // After `env` or `sudo`, leading assignments are variables too.
    const first = wrappedIn ? all.findIndex((arg) => !arg.value.includes('=') || arg.open === 'many') : 0
    const [name, ...args] = first < 0 ? [] : all.slice(first)
    if (!name) return void (all.length > 0 && doubt('unsure', sourceOf(wrappedIn ?? all), 'it prints the environment'))
    const words: CommandPart['words'] = [name, ...args]
    const text = sourceOf(words)
    const variables = [...inherited, ...all.slice(0, first)].filter((variable) => !isHarmlessVariable(variable))
    if (name.open || name.glob) return void doubt('hidden', text, 'the program to run is not known until it runs')

    const inner = depth < MAX_DEPTH ? unwrap(words) : 'hidden'
    const isWrapper = typeof inner === 'object' && !!inner.isTransparent
    parts.push({ kind: 'command', words, variables, folders, isWrapper, wrappedIn })
    if (inner === 'hidden') return void doubt('hidden', text, 'what it would run cannot be read from the command line')

    const program = programOf(name)
    if (EVALUATES_NAMES.has(program)) {
      evaluatesText ||=
        !/^(printf|test|\[)$/.test(program) || args.some((arg) => arg.open || arg.value.startsWith('-v'))
      if (
        !/^(test|\[)$/.test(program) &&
        args.some((arg) => assignmentDoubt(arg.value.replace(/^-v/, '')) === 'hidden')
      )
        doubt('hidden', text, 'it sets a variable that the shell itself obeys')
    }
    if (/^(cd|pushd|popd|chdir)$/.test(program))
      folders = either(folders, program === 'cd' ? destination(args, folders) : undefined)
    if (!inner) return

    const scripts = [...(inner.scripts ?? []), ...(inner.readsScript && typeof input === 'object' ? [input] : [])]
    if (inner.readsScript && !input) doubt('hidden', text, 'it runs whatever arrives on its standard input')
    if (scripts.length > 0)
      for (const variable of variables)
        doubt(assignmentDoubt(variable.value), variable.source, 'it sets a variable for a nested shell')
    const outside = folders
    if (inner.moves) folders = undefined
    depth++
    for (const each of inner.commands ?? [])
      run(each, variables, wrappedIn ?? words, program === 'xargs' ? undefined : input)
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
