/** The one gate. Restrictions first, deny before ask; then whatever allows; then the mode. */
import type { Behavior, Effect, Finding, Request, Ruling } from '../core/permission'
import { allow, ask, byMode, deny, firstRule, type Judgement, strictest } from './finding'
import { judgeNamed } from './named'
import { type Access, pathPermission, pathRestriction } from './paths'
import { type Policy, skipsBroadRules } from './policy'
import { coversCall } from './rules/calls'
import { judgeScript } from './shell/judge'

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

/** For a change that the gate cannot look into, and so can allow only by its tool. */
const judgeOpaque = (policy: Policy, tool: string, wholeTool: Judgement | undefined, why: string): Judgement =>
  policy.mode === 'plan' ? deny('plan mode changes nothing') : (wholeTool ?? byMode(policy, why, tool))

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
        ...judgeOpaque(policy, tool, wholeTool, 'it changes work that runs later, unattended'),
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
  const undeclared = judgeOpaque(policy, tool, wholeTool, 'it does not say what it touches')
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
