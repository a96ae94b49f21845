/** The child that answers a hook of type `agent`. */
import type { AgentDefinition } from '../../../core/agent'
import system from '../../../extensions/hooks/agent.md' with { type: 'text' }
import type { Inquiry } from '../../../extensions/hooks/handlers'
import type { Host } from '../ports'

/** It must never write: after a call it runs while that call's checkpoint is held. Nor can it wait for the user. */
const VERIFIER: AgentDefinition = {
  name: 'hook',
  description: 'Answers a hook.',
  source: 'Latigo',
  prompt: system,
  tools: ['Read', 'Grep', 'Glob'],
  permissionMode: 'dontAsk',
  model: 'small',
  maxTurns: 30,
}

const answerSchema = {
  type: 'object',
  properties: { ok: { type: 'boolean' }, reason: { type: 'string' } },
  required: ['ok'],
}

/** Resolves to its answer, and rejects if it gave none. */
export async function askVerifier(host: Host, { event, ...asked }: Inquiry, signal: AbortSignal): Promise<unknown> {
  const { answer, problem } = await (await host.children()).run(
    { ...asked, definition: VERIFIER, purpose: 'hook', description: `${event} hook`, answerSchema },
    signal,
  )
  if (answer === undefined) throw new Error(problem ?? 'the agent gave no verdict')
  return answer
}
