/** Whether a child may be sent to a worker. */
import type { Kind } from '../../agents/guests/kind'
import { AGENT_TOOL } from '../../core/agent'
import { SPLIT_TOOL } from '../../core/board-tasks'
import { UserError } from '../../core/errors'
import type { Turn } from '../../loop/ports'
import { decide, suggestionsFor } from '../../permissions/decide'
import type { Host } from '../extensions/ports'

/** What no rule and no answer can overrule. */
function obstacleTo({ gate, options, definition }: Host): string | undefined {
  if (gate.mode() === 'plan') return 'plan mode changes nothing'
  if (options.toolSources?.some(({ deferredTools }) => deferredTools?.().some(({ name }) => name === SPLIT_TOOL)))
    return `you are at work on one of the board's tasks. Use ${SPLIT_TOOL}`
  if (options.guard || options.narrowSandbox || options.ignoredSettings?.length)
    return 'this agent is confined, in ways that would not hold there'
  if (!definition) return 'a fork needs this conversation. Choose another type'
  if ((definition as Kind).acp) return `${definition.name} is a program on this machine`
  if (options.answerSchema) return 'it could not be held to a schema for its answer'
  if (options.limits.maxBudgetTokens !== undefined)
    return "this run's budget is in tokens, and the board counts dollars"
  return undefined
}

/** A local child's calls pass this session's gate. A remote one has the worker's mode and allow rules, so sending it asks. */
export async function admit(turn: Turn, host: Host, prompt: string): Promise<void> {
  const refusal = (reason: string) => new UserError(`It cannot run on a worker: ${reason}.`)
  const obstacle = obstacleTo(host)
  if (obstacle) throw refusal(obstacle)
  const { description = '', type = '', id = '' } = host.self ?? {}
  const request = { tool: AGENT_TOOL, input: { description, prompt, subagent_type: type, isolation: 'remote' } }
  const policy = host.gate.policy()
  // An ask rule for the tool has had its answer, at the call.
  const rules = policy.rules.filter(({ behavior }) => behavior !== 'ask')
  const ruling = decide({ ...policy, rules }, { ...request, effects: [{ kind: 'schedule' }] })
  if (ruling.verdict === 'allow') return
  if (ruling.verdict === 'deny') throw refusal(ruling.reason)
  const reason = 'it would work there with whatever the worker allows, short of your deny and ask rules'
  const question = { ...request, callId: `${id}:remote`, reason, findings: [], suggestions: suggestionsFor(ruling) }
  const { decision } = await turn.settle(question, ruling.verdict, turn.signal)
  if (decision.verdict === 'deny') throw refusal(decision.reason)
}
