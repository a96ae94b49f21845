/** The step of the tool pipeline between a ruling and the run. */
import { isDeepStrictEqual } from 'node:util'
import { errorResult } from '../core/entry'
import { messageOf } from '../core/errors'
import type { Decision, Question, Ruling } from '../core/permission'
import { suggestionsFor } from '../permissions/decide'
import { type Finished, type Plan, plan, refuse } from './pipeline'
import type { Turn } from './ports'

export interface Authorized {
  decision: Decision
  /** The call as it may run, or the result that it gets instead. */
  outcome: Plan | Finished
}

const denied = (callId: string, reason: string): Authorized => ({
  decision: { verdict: 'deny', reason },
  outcome: { result: errorResult(callId, `Permission denied: ${reason}.`) },
})

/** Whether the later ruling leaves open something that the earlier one did not. */
const asksMore = (earlier: Ruling, later: Ruling) =>
  later.findings.some(
    ({ verdict, subject, reason }) =>
      verdict !== 'allow' &&
      !earlier.findings.some((old) => old.verdict !== 'allow' && old.subject === subject && old.reason === reason),
  )

/** What the call would do, or its result if it cannot work. */
async function foresee(turn: Turn, { call, tool, input, effects }: Plan): Promise<Pick<Question, 'view'> | Finished> {
  if (!tool.preview || !turn.canAsk) return {}
  try {
    return { view: turn.mask.value(await tool.preview(input, turn.toolContext(call.id))) }
  } catch (error) {
    // Why an edit fails tells of the file's content, so it is for a model that could read the file unasked.
    const mayRead = (path: string) =>
      turn.decide({ tool: 'Read', input: { file_path: path }, effects: [{ kind: 'read', path }] }).verdict === 'allow'
    return effects.every((effect) => 'path' in effect && mayRead(effect.path)) ? refuse(call, messageOf(error)) : {}
  }
}

/** Turns a ruling into a decision, asking if it must. Nobody is asked about a call that cannot work. */
export async function authorize(turn: Turn, planned: Plan): Promise<Authorized | Finished | 'deferred'> {
  const { call, tool, effects, ruling } = planned
  if (ruling.verdict === 'deny') return denied(call.id, ruling.reason)
  if (ruling.verdict === 'allow') return { decision: { verdict: 'allow', reason: ruling.reason }, outcome: planned }

  const foreseen = await foresee(turn, planned)
  if ('result' in foreseen) return foreseen
  const put = effects.find((effect) => effect.kind === 'question')
  const question = {
    callId: call.id,
    tool: tool.name,
    input: { ...call.input, ...put?.shows },
    cwd: turn.toolContext(call.id).cwd,
    reason: ruling.reason,
    findings: ruling.findings.filter(({ verdict }) => verdict !== 'allow'),
    suggestions: suggestionsFor(ruling),
    ...foreseen,
  }
  const byRules = () => turn.decide({ tool: tool.name, input: call.input, effects })
  // A hook that asks must be answered, whatever is allowed meanwhile.
  const isTheRules = byRules().reason === ruling.reason
  const { decision, input, isDeferred } = await turn.settle(
    question,
    ruling.verdict,
    turn.signal,
    turn.overseer?.deputy(turn, planned),
    () => isTheRules && byRules().verdict === 'allow',
  )
  if (isDeferred) return 'deferred'
  if (decision.verdict === 'deny') return denied(call.id, decision.reason)
  if (put) return { decision, outcome: { ...planned, answer: input } }

  // Judged again: the answer may have rewritten the call, and the disk may have changed in the wait.
  const again = plan(turn, { ...call, input: input ?? call.input })
  if ('result' in again) return { decision, outcome: again }
  if (again.ruling.verdict === 'deny') return denied(call.id, again.ruling.reason)
  if (input && !isDeepStrictEqual(input, call.input))
    return { decision, outcome: { ...again, note: `[The user changed this call's input to ${JSON.stringify(input)}]` } }
  return asksMore(ruling, again.ruling) ? authorize(turn, again) : { decision, outcome: again }
}
