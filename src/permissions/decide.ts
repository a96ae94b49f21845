import { isInside } from '../core/text'
import type { Decision, Effect } from '../core/tool'

export interface Policy {
  /** Real paths of the folders that may be read without asking. */
  readable: readonly string[]
  allowedTools: readonly string[]
  bypass: boolean
}

function describe(effect: Effect): string {
  if (effect.kind === 'read') return `read ${effect.path}, which is outside the working directory`
  if (effect.kind === 'write') return `write ${effect.path}`
  return 'run a shell command'
}

/** The one gate. The effects' paths must be real: a link is judged by where it leads. */
export function decide(policy: Policy, tool: string, effects: readonly Effect[]): Decision {
  if (policy.bypass) return { verdict: 'allow', reason: '--dangerously-skip-permissions is on' }
  if (policy.allowedTools.includes(tool)) return { verdict: 'allow', reason: `--allowedTools names ${tool}` }
  if (effects.length === 0) return { verdict: 'ask', reason: `${tool} does not say what it touches` }
  const isHarmless = (effect: Effect) =>
    effect.kind === 'session' ||
    (effect.kind === 'read' && policy.readable.some((folder) => isInside(folder, effect.path)))
  const risky = effects.find((effect) => !isHarmless(effect))
  return risky
    ? { verdict: 'ask', reason: `${tool} would ${describe(risky)}` }
    : { verdict: 'allow', reason: 'it changes nothing outside the session, and reads only in the working directory' }
}

/** With nobody to ask, the answer is no. */
export const unattended = (decision: Decision, tool: string): Decision =>
  decision.verdict === 'ask'
    ? {
        verdict: 'deny',
        reason: `${decision.reason}. That needs approval, and nobody is there to give it; --allowedTools ${tool} would allow it`,
      }
    : decision
