/** Gathers the ports of a turn. */
import { retryVariables } from '../config/variables'
import type { ExtraUsage, Message } from '../core/entry'
import { isCharge, nothingSpent, record, type Spent, spend } from '../core/ledger'
import type { Seats } from '../core/seats'
import { userHome } from '../host/app'
import type { Turn } from '../loop/ports'
import { decide, mayShow } from '../permissions/decide'
import { missWatch } from '../session/misses'
import type { Driver } from './driver'
import type { AgentHooks } from './extensions/hooks'
import type { Host } from './extensions/ports'
import { createClassifier } from './gate/classifier'
import { settler } from './gate/settle'
import { workingDirectory } from './surroundings'
import type { Toolset } from './toolset'

interface Parts extends Pick<Turn, 'record' | 'context' | 'ledger'> {
  host: Host
  toolset: Toolset
  hooks: AgentHooks
  /** The agents of a session ask one at a time. */
  floor: Seats
  /** The conversations above a child, for the classifier. */
  above(): readonly Message[]
  driver(): Driver
  interrupt(): void
}

export interface Turns {
  createTurn(inputs: Pick<Turn, 'signal' | 'takeInput'>): Turn
  /** For a side call, whenever it ends. */
  charge(usage: ExtraUsage): void
  /** By the whole session, earlier runs too. The first call reads the log. */
  spent(): Spent
}

export function turnMaker(parts: Parts): Turns {
  const { host, toolset, driver, hooks, floor, above, interrupt, ...ports } = parts
  const { options, env, store, log, blobs, gate, emit, lineup, mask } = host
  const { conversation } = log
  const retry = retryVariables(env)

  const cacheNotes = missWatch(log.history, () => lineup.active().terms)
  let spent: Spent | undefined
  let steps = 0
  const append: Turn['append'] = (fact) => {
    if (fact.kind === 'user') steps = 0
    if (fact.kind === 'assistant') steps++
    if (fact.kind !== 'assistant' && fact.kind !== 'usage') return log.append(fact)
    // A child's charges reach the ledger through the main agent's log.
    if (!host.self) record(ports.ledger, fact)
    const prices = lineup.active().routes.find(({ model }) => model.id === fact.model)?.model.prices
    const entry = log.append({ ...fact, ...cacheNotes(fact, prices) })
    if (spent) spend(spent, fact)
    return entry
  }
  function spentSoFar(): Spent {
    const total = nothingSpent()
    for (const entry of log.everything()) if (isCharge(entry)) spend(total, entry)
    return total
  }
  const charge: Turns['charge'] = (usage) => emit(append(usage))
  const classify = createClassifier({
    route: () => lineup.active().routes[0],
    messages: () => [...above(), ...conversation.messages],
    guidance: () => ({
      environment: store.current.list('autoMode.environment'),
      allow: store.current.list('autoMode.allow'),
      block: store.current.list('autoMode.soft_deny'),
    }),
    charge,
  })
  const settle = settler({ gate, ask: options.ask, floor, classify, interrupt, mayDefer: !host.self })

  const createTurn: Turns['createTurn'] = (inputs) => ({
    ...ports,
    ...inputs,
    mask,
    routes: lineup.activate().routes,
    conversation,
    append,
    sync: log.sync,
    retry,
    get tools() {
      return toolset.callable()
    },
    decide: (request) => decide(gate.policy(), request),
    canAsk: !!options.ask,
    settle,
    ...hooks.forTurn({ createChecks: () => toolset.createChecks(driver().record), jobs: host.commands.jobs.running }),
    limits: options.limits,
    steps: () => steps,
    toolContext: (callId) => ({
      callId,
      cwd: workingDirectory(conversation, gate.folder()),
      home: userHome(options.env),
      mayShow: (path) => mayShow(gate.policy(), path),
      seen: conversation.seen,
      todos: conversation.todos,
      blobs,
      signal: inputs.signal,
    }),
  })
  return {
    createTurn,
    charge,
    spent() {
      spent ??= spentSoFar()
      return { ...spent, usage: { ...spent.usage } }
    },
  }
}
