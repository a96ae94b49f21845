/** Judges each part of a script. The caller keeps the strictest verdict. */
import type { Effect, Finding } from '../../core/permission'
import { clip } from '../../core/text'
import { allow, ask, byMode, byRule, deny, firstRule, type Judgement, strictest } from '../finding'
import { type Access, pathPermission, pathRestriction } from '../paths'
import type { Policy } from '../policy'
import { cite, type Rule } from '../rules/parse'
import { matchesWildcard } from '../rules/wildcard'
import { analyze, type CommandPart, type Folders, type Part } from './analyze'
import { catastropheOf } from './catastrophes'
import { allows, restricts } from './match'
import { pathsOf } from './paths'
import { type Touch, type Use, useOf } from './programs'
import { isBroad, suggestPattern } from './suggest'
import { literal, sourceOf } from './words'

type Exec = Extract<Effect, { kind: 'exec' }>

interface Script {
  policy: Policy
  /** The rules that have a command pattern. */
  patterns: { rule: Rule; pattern: string }[]
  /** What allows the script as a whole, short of a restriction: a rule for all of Bash, or the sandbox. */
  blanket: Judgement | undefined
  /** A rule that spells out this very script. */
  exact: Judgement | undefined
}

type Judged = Judgement & { onlyReads?: boolean }

const UNRESOLVED = 'part of it is not known until it runs, so no pattern can vouch for it'

/** Plan mode does not ask about a command: the answer would end the planning by the back door. */
const unsettled = ({ policy, blanket }: Script, why: string, suggestion?: string): Judgement =>
  blanket ??
  (policy.mode === 'plan'
    ? deny('plan mode runs only commands that read, or that a rule allows')
    : byMode(policy, why, suggestion))

function accessesOf(touches: Touch[], folders: Folders, { disk }: Policy): { accesses: Access[]; isComplete: boolean } {
  const accesses: Access[] = []
  let isComplete = true
  for (const { kind, arg, isDeep, isGuess } of touches) {
    const paths = pathsOf(arg, folders, disk)
    isComplete &&= paths !== undefined
    for (const path of paths ?? [])
      if (!isGuess || disk.kindOf(path))
        accesses.push({ kind, path: path.replace(/\/\.(?=\/|$)/g, ''), real: disk.realPath(path), isDeep })
  }
  return { accesses, isComplete }
}

const restrictionOn = (policy: Policy, accesses: Access[]) =>
  strictest(
    accesses.flatMap((access) => {
      const restriction = pathRestriction(policy, access)
      return restriction
        ? {
            ...restriction,
            reason: `it would ${access.kind === 'write' ? 'write' : 'read'} ${access.real}, and ${restriction.reason}`,
          }
        : []
    }),
  )

function ruleRestriction({ patterns }: Script, part: CommandPart): Judgement | undefined {
  const hits = patterns.flatMap(({ rule, pattern }) => {
    const hit = rule.behavior === 'allow' ? 'no' : restricts(pattern, part)
    return (
      (hit === 'yes'
        ? byRule(rule)
        : hit === 'maybe'
          ? ask(`once expanded, it could come under ${cite(rule)}`)
          : undefined) ?? []
    )
  })
  return strictest(hits)
}

/** Why a known command still needs permission, if it does. */
function obstacleTo(policy: Policy, part: CommandPart, use: Use, isComplete: boolean): string | undefined {
  if (!isComplete || part.words.some((arg) => arg.open)) return UNRESOLVED
  if (use.nature === 'unknown' || (use.nature === 'edits' && policy.mode !== 'acceptEdits')) return 'no rule allows it'
  if (part.variables.length > 0) return `it sets ${sourceOf(part.variables)}, which can change what it does`
  const folders = use.repository ? (pathsOf(use.repository, part.folders, policy.disk) ?? []) : []
  const risky = folders.find((folder) => policy.disk.gitMayRunCode(policy.disk.realPath(folder)))
  return risky && "git could run programs that this repository's configuration names, and the folder is not trusted"
}

function judgeCommand(script: Script, part: CommandPart): Judged {
  const { policy } = script
  const [name, ...args] = part.words
  const catastrophe = catastropheOf(part, policy.home, policy.disk)
  if (catastrophe) return deny(`it would ${catastrophe}, which is refused in every mode`)

  const moves = name.value === 'cd' && args.length < 2 && !args[0]?.value.startsWith('-')
  const use: Use = part.isWrapper
    ? { nature: 'reads', touches: [] }
    : moves
      ? { nature: 'reads', touches: [{ kind: 'list', arg: args[0] ?? literal(policy.home) }] }
      : useOf(part.words)
  const { accesses, isComplete } = accessesOf(use.touches, part.folders, policy)
  const restriction = strictest([ruleRestriction(script, part) ?? [], restrictionOn(policy, accesses) ?? []].flat())
  if (restriction) return restriction
  if (part.isWrapper) return { ...allow('it only runs another command, which is judged in its place'), onlyReads: true }

  const obstacle = obstacleTo(policy, part, use, isComplete)
  // Later calls may count on a move or a wait, so neither runs beside them.
  const onlyReads = !obstacle && use.nature === 'reads' && !moves && name.value !== 'sleep'
  const pattern = script.patterns.find(
    ({ rule, pattern }) =>
      rule.behavior === 'allow' && !(policy.mode === 'auto' && isBroad(pattern)) && allows(pattern, part),
  )
  const granted = byRule(pattern?.rule) ?? (obstacle === UNRESOLVED ? undefined : script.exact)
  if (granted) return { ...granted, onlyReads }

  const onPaths = obstacle ? undefined : strictest(accesses.map((access) => pathPermission(policy, access)))
  if (!obstacle && (onPaths?.verdict ?? 'allow') === 'allow')
    return { ...(use.nature === 'edits' && onPaths ? onPaths : allow('it only reads')), onlyReads }
  if (onPaths && use.nature === 'reads') return { ...(script.blanket ?? onPaths), onlyReads }
  const suggestion = suggestPattern(part)
  return unsettled(script, obstacle ?? onPaths?.reason ?? '', suggestion && `Bash(${suggestion})`)
}

function judgeRedirect(script: Script, { access: kind, target, folders }: Extract<Part, { kind: 'redirect' }>): Judged {
  const { policy } = script
  const { accesses, isComplete } = accessesOf([{ kind, arg: target }], folders, policy)
  const restriction = restrictionOn(policy, accesses)
  if (restriction) return restriction
  if (!isComplete)
    return kind === 'write' && policy.mode === 'plan'
      ? deny('plan mode changes no files')
      : unsettled(script, UNRESOLVED)
  const judgement =
    strictest(accesses.map((access) => pathPermission(policy, access))) ?? allow('it is a standard stream')
  return {
    ...(judgement.verdict === 'allow' ? judgement : (script.exact ?? script.blanket ?? judgement)),
    onlyReads: kind === 'read' || accesses.length === 0,
  }
}

function judgeDoubt(script: Script, { level, why }: Extract<Part, { kind: 'doubt' }>): Judged {
  const unchecked = level === 'hidden' && script.patterns.find(({ rule }) => rule.behavior !== 'allow')
  return unchecked ? ask(`${why}, so it cannot be checked against ${cite(unchecked.rule)}`) : unsettled(script, why)
}

function subjectOf(part: Part): string {
  if (part.kind === 'redirect') return `${part.access === 'read' ? '<' : '>'} ${part.target.source}`
  return clip(
    part.kind === 'doubt' ? part.text : sourceOf([...part.variables.filter(() => !part.wrappedIn), ...part.words]),
    200,
  )
}

export function judgeScript(
  policy: Policy,
  exec: Exec,
  wholeTool: Judgement | undefined,
): { findings: Finding[]; onlyReads: boolean } {
  const text = exec.script.trim()
  const patterns = policy.rules.flatMap((rule) =>
    rule.scope.kind === 'command' ? { rule, pattern: rule.scope.pattern } : [],
  )
  const spellsOut = ({ scope }: Rule) => scope.kind === 'command' && scope.pattern === text && !text.includes('*')
  const sandboxed =
    exec.isSandboxed && policy.allowsSandboxed && policy.mode !== 'plan' ? allow('it runs in the sandbox') : undefined
  const script: Script = {
    policy,
    patterns,
    blanket: wholeTool ?? sandboxed,
    exact: firstRule(policy, 'allow', spellsOut),
  }

  const judged = analyze(exec.script, { cwd: exec.cwd, home: policy.home }).map((part): Finding & Judged => ({
    subject: subjectOf(part),
    ...(part.kind === 'command'
      ? judgeCommand(script, part)
      : part.kind === 'redirect'
        ? judgeRedirect(script, part)
        : judgeDoubt(script, part)),
  }))
  // A restriction can also span commands, as `curl * | sh` does.
  const spanning = patterns.filter(
    ({ rule, pattern }) => rule.behavior !== 'allow' && /[|;&<>]/.test(pattern) && matchesWildcard(pattern, text),
  )
  const whole = spanning
    .flatMap(({ rule }) => byRule(rule) ?? [])
    .map((judgement) => ({ subject: clip(text, 200), ...judgement }))
  return {
    findings: [...whole, ...judged.map(({ onlyReads: _, ...finding }) => finding)],
    onlyReads: judged.every((part) => part.onlyReads),
  }
}

/** Whether every command in the script matches one of the patterns, as `sandbox.excludedCommands` requires. */
export function allMatch(patterns: readonly string[], script: string, place: { cwd: string; home: string }): boolean {
  const matches = (part: CommandPart) =>
    patterns.some((pattern) => allows(pattern.replace(/:\*$/, ' *').replace(/^[^\s*]+$/, '$& *'), part))
  const parts = analyze(script, place)
  return (
    parts.length > 0 &&
    parts.every((part) =>
      part.kind === 'command'
        ? part.isWrapper || matches(part)
        : part.kind === 'redirect' && part.target.value === '/dev/null',
    )
  )
}
