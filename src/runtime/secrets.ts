/** Keeps a session's keys out of its log, its events and its children. */
import type { Settings } from '../config/settings'
import type { Fact } from '../core/entry'
import type { Env } from '../core/env'
import type { Event } from '../core/event'
import { type Mask, maskFor } from '../core/mask'
import type { Log } from '../session/log'
import type { Keyring } from './models/keys'

export interface Secrets {
  mask: Mask
  /**
   * The environment for any process that the session starts. Call it for each, since a switch of model adds to what is
   * withheld. Such a variable is undefined and not just absent, so the result can also be laid over an earlier one.
   */
  childEnv(env: Env): Env
  /** The key variables of `env` that the user has chosen to pass on. */
  passedOn(env: Env): Env
}

export function secretsOf({ held, variables, sealed }: Keyring, settings: () => Settings): Secrets {
  const isPassed = (name: string) => settings().list('passKeyVariables').includes(name)
  return {
    mask: maskFor(held),
    childEnv: (env) => ({
      ...env,
      ...Object.fromEntries([...variables].flatMap((name) => (isPassed(name) ? [] : [[name, undefined]]))),
      ...Object.fromEntries(sealed.map((name) => [name, undefined])),
    }),
    passedOn: (env) =>
      Object.fromEntries([...variables].flatMap((name) => (isPassed(name) && env[name] ? [[name, env[name]]] : []))),
  }
}

/** Replies go back to their provider byte for byte, and the other kinds hold digests, or copies of masked entries. */
const MASKED_FACTS: ReadonlySet<Fact['kind']> = new Set([
  'user',
  'notice',
  'tool_start',
  'tool_result',
  'verify',
  'turn_end',
])

/** Requests are folds over the log, so the model sees the same masks, and they never change afterwards. */
export const maskedLog = (log: Log, mask: Mask): Log => ({
  ...log,
  append: (fact) => log.append(MASKED_FACTS.has(fact.kind) ? mask.value(fact) : fact),
})

/** These carry text that has not been through the log: a result's details, a server's words, a command's output. */
const MASKED_EVENTS: ReadonlySet<Event['kind']> = new Set(['tool_result', 'retry', 'warning', 'turn_end'])

export const maskedEvent = (event: Event, mask: Mask): Event =>
  MASKED_EVENTS.has(event.kind) ? mask.value(event) : event
