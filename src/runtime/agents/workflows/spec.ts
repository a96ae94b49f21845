/** Turns a script's `agent()` call into a child, within what the Agent tool would be allowed. */
import * as z from 'zod/mini'
import type { Call } from '../../../agents/workflow/wire'
import { providerOf } from '../../../core/model'
import { isBlank } from '../../../core/text'
import type { Host } from '../../extensions/ports'
import { GENERAL_PURPOSE } from '../definitions/built-in'
import type { ChildSpec } from '../ports'
import { spawnRuling } from '../role'

const word = z.nullish(z.string())

const OPTIONS = z.strictObject({
  schema: z.nullish(z.record(z.string(), z.unknown())),
  label: word,
  phase: word,
  model: word,
  agentType: word,
  isolation: z.nullish(z.literal('worktree')),
})

export type Request = z.output<typeof OPTIONS> & { prompt: string }

export function requestOf({ prompt, options }: Call): Request {
  if (typeof prompt !== 'string' || isBlank(prompt)) throw new Error('agent() needs a prompt, as a string')
  const { data, error } = OPTIONS.safeParse(options)
  if (data) return { ...data, prompt }
  const wrong = error.issues.flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue.keys : issue.path))
  throw new Error(
    `agent() cannot take ${wrong.length > 0 ? `that ${wrong.join(', ')}` : 'these options'}. It takes an object with schema (an object), label, phase, model, agentType (strings) and isolation ("worktree")`,
  )
}

/** Throws if the rules forbid it. */
export async function specOf(host: Host, request: Request): Promise<ChildSpec> {
  const { prompt, schema, label, agentType } = request
  const [model, isolation] = [request.model || undefined, request.isolation ?? undefined]
  const provider = providerOf(host.lineup.active().first.id)
  if (model?.includes('/') && providerOf(model) !== provider)
    throw new Error(`Only the user can send work to another provider than ${provider}. Leave model out`)
  const definition = host.definitions.find(agentType || GENERAL_PURPOSE)
  const description = label || prompt
  const { verdict, reason } = spawnRuling(host, definition, { description, prompt, model, isolation })
  if (verdict !== 'allow')
    throw new Error(
      `Permission denied: ${reason}${verdict === 'deny' ? '' : ', and a workflow cannot ask about each agent'}`,
    )
  const spec = { definition, prompt, description, model, isolation }
  if (!schema) return spec

  const { validatorFor } = await import('../../../tools/structured-output')
  validatorFor(schema, host.validators, 'The schema of agent()')
  return { ...spec, answerSchema: schema }
}
