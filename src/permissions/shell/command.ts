/** Judges one command: catastrophes, then restrictions, then allow rules, then what the program is known to do. */
import { restrictionBelow } from '../below'
import { allow, ask, byRule, deny, type Judgement, strictest } from '../finding'
import { pathPermission } from '../paths'
import { type Policy, skipsBroadRules } from '../policy'
import { cite } from '../rules/parse'
import { accessesOf, restrictionOn } from './accesses'
import { answersForUser } from './answering'
import { catastropheOf } from './catastrophes'
import { fenceRestriction } from './fence'
import { allows, mayConcern, restricts } from './match'
import type { CommandPart } from './parts'
import { pathsOf } from './paths'
import { useOf } from './programs'
import { reads, type Use } from './programs/use'
import { type Judged, type Script, UNRESOLVED, unsettled } from './script'
import { isBroad, suggestPattern } from './suggest'
import { literal, sourceOf } from './words'

function ruleRestriction(patterns: Script['patterns'], part: CommandPart): Judgement | undefined {
  const hits = patterns.flatMap(({ rule, pattern }) => {
    const hit = rule.behavior === 'allow' ? 'no' : restricts(pattern, part)
    if (hit === 'maybe') return ask(`once expanded, it could come under ${cite(rule)}`)
    return (hit === 'yes' && byRule(rule)) || []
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

/** A plain `cd` is allowed wherever listing is. */
function moveOf({ words: [name, target, ...others] }: CommandPart, { home }: Policy): Use | undefined {
  const isPlain = name.value === 'cd' && others.length === 0 && !target?.value.startsWith('-')
  return isPlain ? reads([{ kind: 'list', arg: target ?? literal(home) }]) : undefined
}

export function judgeCommand(script: Script, part: CommandPart): Judged {
  const { policy } = script
  const catastrophe = catastropheOf(part, policy.home, policy.disk)
  if (catastrophe) return deny(`it would ${catastrophe}, which is refused in every mode`)

  const use = part.isWrapper ? reads() : (moveOf(part, policy) ?? useOf(part.words))
  const { accesses, isComplete } = accessesOf(use.touches, part.folders, policy)
  const patterns = mayConcern(script.patterns, part)
  const restriction = strictest(
    [
      ruleRestriction(patterns, part),
      answersForUser(part),
      restrictionOn(policy, accesses),
      fenceRestriction(policy, part, use, accesses),
    ].filter((each) => !!each),
  )
  if (restriction) return restriction
  if (part.isWrapper) return { ...allow('it only runs another command, which is judged in its place'), onlyReads: true }

  // The sandbox hides such files by itself.
  const below = script.isSandboxed ? [] : accesses.flatMap((access) => restrictionBelow(policy, access) ?? [])
  const found = below.find(({ isCertain }) => isCertain)
  if (found) return ask(found.reason)

  const obstacle = obstacleTo(policy, part, use, isComplete)
  // Later calls may count on a move or a wait, so neither runs beside them.
  const onlyReads = !obstacle && use.nature === 'reads' && !/^(cd|sleep)$/.test(part.words[0].value)
  const pattern = patterns.find(
    ({ rule, pattern }) =>
      rule.behavior === 'allow' && !(skipsBroadRules(policy) && isBroad(pattern)) && allows(pattern, part),
  )
  const granted = byRule(pattern?.rule) ?? (obstacle === UNRESOLVED ? undefined : script.exact)
  if (granted) return { ...granted, onlyReads }

  const onPaths = obstacle
    ? undefined
    : strictest([
        ...below.map(({ verdict, reason }): Judgement => ({ verdict, reason })),
        ...accesses.map((access) => pathPermission(policy, access)),
      ])
  if (!obstacle && (onPaths?.verdict ?? 'allow') === 'allow')
    return { ...(use.nature === 'edits' && onPaths ? onPaths : allow('it only reads')), onlyReads }
  if (onPaths && use.nature === 'reads') return { ...(script.blanket ?? onPaths), onlyReads }
  const suggestion = suggestPattern(part)
  return unsettled(script, obstacle ?? onPaths?.reason ?? '', suggestion && `Bash(${suggestion})`)
}
