/** Finds a script's checks, and how far into the script something else may still change files. */
import { type Command, forEachChild, type ParsedScript, type Pipeline, parse, type SyntaxNode } from 'unbash'
import { useOf } from '../programs'
import { type Arg, expand, literal, programOf, sourceOf } from '../words'
import { unwrap } from '../wrappers'
import { isCheck } from './recognize'
import { disturbsProbes, isSensitiveToBraces, isSole } from './safety'

const MAX_DEPTH = 8

/** Nothing here depends on where a path leads. */
const KNOWN = { HOME: '/~', PWD: undefined }

const LOOPS = new Set(['While', 'For', 'ArithmeticFor', 'Select'])
/** What is within these runs at some other time, or in a shell that knows nothing of this one. */
const DETACHED = new Set(['Function', 'Coproc', 'ProcessSubstitution'])
/** Their exit code is not that of one run of their command. */
const OWN_STATUS = /^(xargs|find|watch|trap|setsid|repeat|eval)$/
const FIXES = /^--(fix|write|autocorrect)$|:fix$/
const CHANGES_NO_FILE =
  /^(cd|pushd|popd|exit|return|break|continue|set|export|unset|local|read|wait|echo|printf|test|\[|:)$/

export interface Setup {
  /** These add to the built-in list. */
  patterns: readonly string[]
  isZsh: boolean
}

export interface Site {
  command: string
  /** Where the simple command that holds it starts and ends. */
  pos: number
  end: number
  /** How its status can be learnt: as the whole script's, by a probe behind it, or not at all. */
  status: 'script' | 'probe' | 'unknown'
  repeats: boolean
}

export interface Survey {
  sites: Site[]
  /** A check that starts at or after this position sees all that the other commands wrote. */
  editsEnd: number
  /** The end of the first command that may write. */
  firstEdit: number
}

interface Place {
  /** The end of the outermost loop or pipeline, within which the written order says nothing. */
  until: number
  repeats: boolean
  mayProbe: boolean
  /** It is given a check's output, so what it writes is that check's log. */
  takesOutput: boolean
}

interface Reach {
  /** The checks' commands. */
  checks: string[]
  /** There is one, and the command's exit code is that check's. */
  isDirect: boolean
  edits: 'no' | 'now' | 'later'
}

function mayEdit([name, ...args]: [Arg, ...Arg[]]): boolean {
  if (CHANGES_NO_FILE.test(name.value)) return false
  const isOptionless = (arg: Arg) => !arg.value.startsWith('-') && !/^(sed|find|sort)$/.test(name.value)
  return useOf([name, ...args.map((arg) => (arg.open && isOptionless(arg) ? literal('x') : arg))]).nature !== 'reads'
}

/** Looks through wrappers such as `timeout` and `bash -c`. */
function reach([name, ...args]: Arg[], setup: Setup, depth: number): Reach {
  if (!name) return { checks: [], isDirect: false, edits: 'no' }
  const fixes = args.some(({ value }) => FIXES.test(value))
  if (isCheck([name, ...args], setup.patterns))
    return { checks: [sourceOf([name, ...args])], isDirect: true, edits: fixes ? 'now' : 'no' }
  const inner = depth < MAX_DEPTH ? unwrap([name, ...args]) : 'hidden'
  if (typeof inner !== 'object' || inner.readsScript)
    return { checks: [], isDirect: false, edits: mayEdit([name, ...args]) ? 'now' : 'no' }

  const withoutVariables = (words: Arg[]) => words.slice(words.findIndex(({ value }) => !/^\w+=/.test(value)))
  const found = [
    ...(inner.commands ?? []).map((words) => reach(withoutVariables(words), setup, depth + 1)),
    ...(inner.scripts ?? []).map(({ value }): Reach => {
      const { sites, editsEnd } = survey(value, setup, depth + 1)
      const checks = sites.map(({ command }) => command)
      return { checks, isDirect: sites[0]?.status === 'script', edits: editsEnd > 0 ? 'now' : 'no' }
    }),
  ]
  const program = programOf(name)
  const checks = found.flatMap((each) => each.checks)
  const edits = program === 'find' || found.some((each) => each.edits !== 'no')
  return {
    checks,
    isDirect: checks.length === 1 && found.every((each) => each.isDirect) && !OWN_STATUS.test(program),
    edits: edits ? (program === 'trap' ? 'later' : 'now') : 'no',
  }
}

const writesFile = (node: SyntaxNode) =>
  node.type === 'Redirect' &&
  node.operator.includes('>') &&
  !(node.operator === '>&' ? /^(\d+-?|-)$/ : /^\/dev\//).test(node.target?.value ?? '')

export function survey(source: string, setup: Setup, depth = 0): Survey {
  const root: ParsedScript = parse(source)
  const sites: Site[] = []
  let [editsEnd, firstEdit] = [0, Infinity]
  let mayProbe = !/\$\{?(_\b|BASH_COMMAND|BASH_SUBSHELL)/.test(source)
  const defined = new Set<string>()

  function edit(end: number, place: Place): void {
    editsEnd = Math.max(editsEnd, end, place.until)
    firstEdit = Math.min(firstEdit, end)
  }

  function command(node: Command, place: Place): void {
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => expand(word, KNOWN))
    const { checks, isDirect, edits } = reach(words, setup, depth)
    if (disturbsProbes(words, setup.isZsh)) mayProbe = false
    const isLog = place.takesOutput && words[0]?.value === 'tee'
    if (edits !== 'no' && !isLog) edit(edits === 'later' ? Infinity : node.end, place)

    const isGenuine = isDirect && !defined.has(words[0]?.value ?? '')
    const status = !isGenuine ? 'unknown' : isSole(root, node) ? 'script' : place.mayProbe ? 'probe' : 'unknown'
    const variables = node.prefix.flatMap((word) => (word.type === 'Assignment' ? word.text : []))
    for (const command of isDirect ? [[...variables, sourceOf(words)].join(' ')] : checks)
      sites.push({ command, pos: node.pos, end: node.end, status, repeats: place.repeats })
  }

  function pipeline(node: Pipeline, place: Place): void {
    const until = Math.max(place.until, node.commands.length > 1 ? node.end : 0)
    const before = sites.length
    for (const [index, member] of node.commands.entries())
      visit(member, {
        ...place,
        until,
        mayProbe: place.mayProbe && !isSensitiveToBraces(node, index),
        takesOutput: sites.length > before,
      })
  }

  function visit(node: SyntaxNode, outer: Place): void {
    let place = outer
    if (LOOPS.has(node.type)) place = { ...place, repeats: true, until: Math.max(place.until, node.end) }
    // Within backticks that hold escapes, positions refer to another text.
    const isElsewhere = node.type === 'Script' && node.source !== undefined && node !== root
    if (DETACHED.has(node.type) || isElsewhere || (node.type === 'Statement' && node.background))
      place = { ...place, mayProbe: false, until: Infinity }
    if (node.type === 'Function') defined.add(node.name.value)
    if (node.type === 'Script' && node.errors?.length) mayProbe = false

    const before = sites.length
    if (node.type === 'Pipeline') pipeline(node, place)
    else forEachChild(node, (child) => visit(child, place))
    if (node.type === 'Command') command(node, place)

    const isLog = place.takesOutput || sites.length > before
    if ('redirects' in node && !isLog && node.redirects.some(writesFile)) edit(node.end, place)
  }

  visit(root, { until: 0, repeats: false, mayProbe: true, takesOutput: false })
  for (const site of sites) if (site.status === 'probe' && !mayProbe) site.status = 'unknown'
  return { sites, editsEnd, firstEdit }
}
