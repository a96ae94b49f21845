/** Makes a kind of agent the main one. Flags win over its definition. */
import type { Kind } from '../../agents/guests/kind'
import groundRules from '../../agents/prompts/main-role.md' with { type: 'text' }
import type { AgentDefinition } from '../../core/agent'
import type { Conversation } from '../../core/conversation'
import { type Notice, notice, standing } from '../../core/entry'
import { messageOf, UserError } from '../../core/errors'
import type { Policy } from '../../permissions/policy'
import type { Host, Site } from '../extensions/ports'
import type { Gate } from '../gate'
import { narrowerMode } from '../gate/narrow'
import type { Lineup } from '../models/lineup'
import type { SessionOptions } from '../options'
import type { Definitions } from './definitions'
import { BUILT_IN, GENERAL_PURPOSE } from './definitions/built-in'
import { denyRulesOf, policyChanges } from './role'

const TOPIC = 'role'

/** The notice is also the log's record of the choice, which a resume goes by. */
export function roleNotices({ definition, log: { conversation } }: Host): Notice[] {
  if (!definition && !conversation.notices.has(TOPIC)) return []
  const role = standing(TOPIC, 'which agent this is', `You run as the agent "${definition?.name ?? GENERAL_PURPOSE}".`)
  const isFresh = conversation.compactedTo === 0 && conversation.messages.every(({ kind }) => kind !== 'assistant')
  const opening = isFresh && definition?.initialPrompt
  return opening ? [role, notice('initial-prompt', `Begin with this, then do what the user asks:\n${opening}`)] : [role]
}

/** One that cannot be found stops the start: the session would otherwise go on without its limits. */
export function mainDefinition(
  { options, store }: Site & { options: SessionOptions },
  definitions: Definitions,
  conversation: Conversation,
): AgentDefinition | undefined {
  const resumed = /the agent "(.+)"/.exec(conversation.notices.get(TOPIC) ?? '')?.[1]
  const setting = store.current.all('agent').at(-1)
  const name = options.agent ?? resumed ?? setting?.value
  if (name === undefined) return undefined
  try {
    const found: Kind = definitions.find(name)
    if (found.acp) throw new UserError(`The agent ${found.name} is another program, so it can only be a child.`)
    return found.source === BUILT_IN && found.name === GENERAL_PURPOSE ? undefined : found
  } catch (error) {
    if (options.agent !== undefined) throw error
    const cause = resumed ? `This session ran as the agent ${name}` : `${setting?.source.file} sets "agent" to ${name}`
    throw new UserError(`${cause}. ${messageOf(error)} Define it, or choose another with --agent.`)
  }
}

export function optionsAs(definition: AgentDefinition | undefined, options: SessionOptions): SessionOptions {
  if (!definition) return options
  const { systemPrompt, limits } = options
  return {
    ...options,
    systemPrompt: {
      ...systemPrompt,
      replace: systemPrompt.replace ?? `${definition.prompt.trim()}\n\n${groundRules.trim()}`,
    },
    effort: options.effort ?? definition.effort,
    limits: { ...limits, maxTurns: limits.maxTurns ?? definition.maxTurns },
  }
}

/** `small` and the aliases mean what they would for a child, so they need the usual model first. */
export async function lineupOn(spec: string | undefined, open: (model?: string) => Promise<Lineup>): Promise<Lineup> {
  if (!spec || spec.includes('/')) return open(spec)
  const lineup = await open()
  const { first, terms } = (await lineup.forChild(spec, undefined)).chosen()
  await lineup.choose(first.id, terms.effort)
  lineup.activate()
  return lineup
}

/** The mode is only where the session starts, and the user can change it. The deny rules hold throughout. */
export function gateAs(definition: AgentDefinition | undefined, gate: Gate, site: Site): Gate {
  if (!definition) return gate
  const rules = denyRulesOf(definition, gate.start)
  if (rules.length > 0) gate.lend({ rules, isInForce: () => true })
  const chosen = gate.mode()
  const narrowed = site.options.permissionMode ? chosen : narrowerMode(definition.permissionMode, chosen)
  if (narrowed !== chosen && gate.mayHave(narrowed)) gate.setMode(narrowed)
  const changes = policyChanges(definition, site)
  const adjusted = (base: Policy): Policy => ({
    ...base,
    ...changes(base),
    // What the user's mode forbids must hold in one that is otherwise narrower.
    ...(narrowed !== chosen &&
      base.mode === narrowed && {
        neverAsk: base.neverAsk || chosen === 'dontAsk',
        isAutoSuspended: !!base.isAutoSuspended || chosen === 'auto',
      }),
  })
  return {
    ...gate,
    policy: () => adjusted(gate.policy()),
    policyWith: (more) => adjusted(gate.policyWith(more)),
  }
}
