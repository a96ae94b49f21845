/** The one gate. Restrictions first, deny before ask; then whatever allows; then the mode. */
import { filesOf, MONITOR } from '../core/content'
import { APPLY_PATCH } from '../core/patch'
import type { Behavior, Effect, Finding, Request, Ruling } from '../core/permission'
import { matchesWildcard } from '../core/wildcard'
import { allow, ask, byMode, deny, firstRule, type Judgement, strictest } from './finding'
import { type Access, pathPermission, pathRestriction } from './paths'
import { type Policy, skipsBroadRules } from './policy'
import type { Rule } from './rules/parse'
import { matchesDomain } from './rules/wildcard'
import { judgeScript } from './shell/judge'

/** `mcp__server` names all of a server's tools. */
export const namesTool = (pattern: string, tool: string): boolean =>
  matchesWildcard(pattern, tool) || (/^mcp__(?!.*__)/.test(pattern) && tool.startsWith(`${pattern}__`))

function coversCall(rule: Rule, { tool, input }: Pick<Request, 'tool' | 'input'>): boolean {
  // A patch is an Edit of each file that it names.
  const edits = tool === APPLY_PATCH ? [{}, ...filesOf({ name: tool, input }).map((file_path) => ({ file_path }))] : []
  if (edits.some((edit) => coversCall(rule, { tool: 'Edit', input: edit }))) return true
  if (tool === MONITOR && coversCall(rule, { tool: 'Bash', input: { ...input, run_in_background: true } })) return true
  const value = rule.field && input[rule.field.name]
  return (
    namesTool(rule.tool, tool) &&
    (rule.scope.kind === 'tool' || (value !== undefined && matchesWildcard(rule.field?.value ?? '', String(value))))
  )
}

/** Such a tool is not even offered to the model. */
export const isDeniedOutright = (policy: Policy, tool: string): boolean =>
  policy.rules.some((rule) => rule.behavior === 'deny' && coversCall(rule, { tool, input: {} }))

const accessTo = ({ disk }: Policy, kind: Access['kind'], path: string): Access => ({
  kind,
  path,
  real: disk.realPath(path),
})

/** For tools that come across files, as a search does: whether this one may be shown. */
export const mayShow = (policy: Policy, path: string): boolean =>
  !pathRestriction({ ...policy, blockReadsOutside: false }, accessTo(policy, 'read', path))

/** Whether the user has allowed this very host, which no wildcard, mode or rule for the whole tool does. */
export const allowsByName = (policy: Policy, host: string): boolean =>
  policy.rules.some(
    ({ behavior, scope }) =>
      behavior === 'allow' &&
      scope.kind === 'domain' &&
      !scope.pattern.includes('*') &&
      matchesDomain(scope.pattern, host),
  )

type Named = Extract<Effect, { kind: 'net' | 'mcp' | 'spawn' | 'skill' }>

function aboutNamed(
  effect: Named,
  tool: string,
): { subject: string; suggestion: string; isMatch(rule: Rule): boolean } {
  const named = (toolName: string, test: (pattern: string) => boolean) => (rule: Rule) =>
    rule.tool === toolName && (rule.scope.kind === 'name' || rule.scope.kind === 'domain') && test(rule.scope.pattern)
  switch (effect.kind) {
    case 'net':
      // A rule for a domain is about its pages, not about who runs the searches.
      if (tool === 'WebSearch')
        return { subject: `search through ${effect.host}`, suggestion: tool, isMatch: () => false }
      return {
        subject: `reach ${effect.host}`,
        suggestion: `WebFetch(domain:${effect.host})`,
        isMatch: named('WebFetch', (pattern) => matchesDomain(pattern, effect.host)),
      }
    case 'spawn': {
      // In any case, as a type is looked up.
      const isNamed = named('Agent', (pattern) => matchesWildcard(pattern.toLowerCase(), effect.agent.toLowerCase()))
      // A restriction on the whole tool binds a skill that starts an agent too.
      const isBound = (rule: Rule) =>
        tool !== 'Agent' && rule.behavior !== 'allow' && coversCall(rule, { tool: 'Agent', input: {} })
      return {
        subject: `start ${effect.agent}`,
        suggestion: `Agent(${effect.agent})`,
        isMatch: (rule) => isNamed(rule) || isBound(rule),
      }
    }
    case 'skill': {
      const isMatch = named('Skill', (pattern) =>
        [effect.name, `${effect.name} ${effect.args ?? ''}`].some((text) => matchesWildcard(pattern, text)),
      )
      return { subject: `load ${effect.name}`, suggestion: `Skill(${effect.name})`, isMatch }
    }
    case 'mcp':
      return { subject: `call ${effect.server}`, suggestion: tool, isMatch: () => false }
  }
}

function judgeNamed(policy: Policy, effect: Named, tool: string, wholeTool: Judgement | undefined): Finding {
  const { subject, suggestion, isMatch } = aboutNamed(effect, tool)
  const ruled =
    (['deny', 'ask', 'allow'] as const).map((behavior) => firstRule(policy, behavior, isMatch)).find(Boolean) ??
    wholeTool
  const grants = effect.kind === 'skill' && effect.grants
  const isOwnRisk = effect.kind === 'net' || effect.kind === 'mcp' || grants
  return {
    subject,
    ...(ruled ??
      (isOwnRisk
        ? byMode(policy, grants ? `it brings ${grants}` : 'no rule allows it', suggestion)
        : allow('each call that follows from it is judged in turn'))),
  }
}

function judgeEffect(
  policy: Policy,
  effect: Effect,
  tool: string,
  wholeTool: Judgement | undefined,
): Pick<Ruling, 'findings' | 'onlyReads'> {
  const only = (finding: Finding) => ({ findings: [finding], onlyReads: effect.kind === 'read' })
  switch (effect.kind) {
    case 'exec':
      // In auto mode, a rule for all of Bash would leave the classifier nothing to see.
      return judgeScript(policy, effect, skipsBroadRules(policy) ? undefined : wholeTool)
    case 'read':
    case 'write': {
      const access = accessTo(policy, effect.kind, effect.path)
      return only({
        subject: `${effect.kind} ${access.real}`,
        ...(pathRestriction(policy, access) ?? wholeTool ?? pathPermission(policy, access)),
      })
    }
    case 'session':
      return only({ subject: tool, ...allow('it changes nothing outside the session') })
    case 'schedule':
      return only({
        subject: tool,
        ...(policy.mode === 'plan'
          ? deny('plan mode changes nothing')
          : (wholeTool ?? byMode(policy, 'it changes work that runs later, unattended', tool))),
      })
    case 'workflow':
      return only({
        subject: `run ${effect.subject}`,
        ...(effect.isUntrusted
          ? ask('its folder is not trusted (run latigo trust, or pass --trust)')
          : (wholeTool ?? byMode(policy, 'a workflow can start many agents', tool))),
      })
    case 'question':
      return only({ subject: tool, ...ask('only the user can answer it') })
    default:
      return only(judgeNamed(policy, effect, tool, wholeTool))
  }
}

export function decide(policy: Policy, request: Request): Ruling {
  const { tool, effects } = request
  const spellings = effects.flatMap((effect) => (effect.kind === 'mcp' && effect.spellings) || [])
  function onCall(behavior: Behavior) {
    // A name that was only cut short still allows. One that two tools share does not.
    const all = [tool, ...spellings.filter((name) => behavior !== 'allow' || name.length > tool.length)]
    return firstRule(policy, behavior, (rule) => all.some((name) => coversCall(rule, { ...request, tool: name })))
  }
  const [restriction, wholeTool] = [onCall('deny') ?? onCall('ask'), onCall('allow')]
  const judged = effects.map((effect) => judgeEffect(policy, effect, tool, wholeTool))
  const undeclared =
    policy.mode === 'plan'
      ? deny('plan mode changes nothing')
      : (wholeTool ?? byMode(policy, 'it does not say what it touches', tool))

  const asked: Finding[] = [
    ...(restriction ? [{ subject: tool, ...restriction }] : []),
    ...(effects.length === 0 ? [{ subject: tool, ...undeclared }] : judged.flatMap((each) => each.findings)),
  ]
  const setting = policy.mode === 'dontAsk' ? 'dontAsk mode' : policy.neverAsk && 'denyInsteadOfPrompting'
  const findings = asked.map(
    (finding): Finding =>
      setting && finding.verdict === 'ask'
        ? { ...finding, ...deny(`${finding.reason}, and ${setting} denies what would ask`) }
        : finding,
  )

  const worst = strictest(findings) ?? { subject: tool, ...allow('it runs nothing') }
  const reasons = new Set(
    findings
      .filter(({ verdict }) => verdict === worst.verdict)
      .map(({ subject, reason }) => `\`${subject}\`: ${reason}`),
  )
  return {
    verdict: worst.verdict,
    reason:
      [...reasons].slice(0, 5).join('; ') + (reasons.size > 5 ? `; and ${reasons.size - 5} more` : '') || worst.reason,
    findings,
    onlyReads: effects.length > 0 && judged.every((each) => each.onlyReads),
  }
}

/** The rules that would let the whole call through from now on. Empty unless there is one for each part that asks. */
export function suggestionsFor({ findings }: Ruling): string[] {
  const rules = findings.filter(({ verdict }) => verdict !== 'allow').map(({ suggestion }) => suggestion ?? '')
  return rules.includes('') ? [] : [...new Set(rules)]
}
