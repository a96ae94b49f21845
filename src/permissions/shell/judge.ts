/** Judges each part of a script. The caller keeps the strictest verdict. */

import type { Effect, Finding } from '../../core/permission'
import { clip } from '../../core/text'
import { matchesWildcard } from '../../core/wildcard'
import { allow, ask, byRule, deny, firstRule, type Judgement, strictest } from '../finding'
import { pathPermission } from '../paths'
import type { Policy } from '../policy'
import { cite, type Rule } from '../rules/parse'
import { withPlainStar } from '../rules/wildcard'
import { accessesOf, restrictionOn } from './accesses'
import { analyze } from './analyze'
import { judgeCommand } from './command'
import { allows } from './match'
import type { CommandPart, DoubtPart, Part, RedirectPart } from './parts'
import { type Judged, type Script, UNRESOLVED, unsettled } from './script'
import { sourceOf } from './words'

type Exec = Extract<Effect, { kind: 'exec' }>

function judgeRedirect(script: Script, { access: kind, target, folders }: RedirectPart): Judged {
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

function judgeDoubt(script: Script, { level, why }: DoubtPart): Judged {
  const unchecked = level === 'hidden' && script.patterns.find(({ rule }) => rule.behavior !== 'allow')
  return unchecked ? ask(`${why}, so it cannot be checked against ${cite(unchecked.rule)}`) : unsettled(script, why)
}

function judgePart(script: Script, part: Part): Judged {
  if (part.kind === 'command') return judgeCommand(script, part)
  return part.kind === 'redirect' ? judgeRedirect(script, part) : judgeDoubt(script, part)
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
  const patterns: Script['patterns'] = []
  for (const rule of policy.rules)
    if (rule.scope.kind === 'command') patterns.push({ rule, pattern: rule.scope.pattern })
  const spellsOut = ({ scope }: Rule) => scope.kind === 'command' && scope.pattern === text && !text.includes('*')
  const sandboxed =
    exec.isSandboxed && policy.allowsSandboxed && policy.mode !== 'plan' ? allow('it runs in the sandbox') : undefined
  const script: Script = {
    policy,
    patterns,
    isSandboxed: !!exec.isSandboxed,
    blanket: wholeTool ?? sandboxed,
    exact: firstRule(policy, 'allow', spellsOut),
  }

  const judged = analyze(exec.script, { cwd: exec.cwd, home: policy.home }).map((part): Finding & Judged => ({
    subject: subjectOf(part),
    ...judgePart(script, part),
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
    patterns.some((pattern) => allows(withPlainStar(pattern).replace(/^[^\s*]+$/, '$& *'), part))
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
