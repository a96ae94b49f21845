/** One attempt at a reply, from Anthropic's own API or a cloud's. */

import type { Anthropic } from '@anthropic-ai/sdk'
import { NO_USAGE } from '../../core/ledger'
import type { Failure, Provider } from '../../core/model'
import type { Connection } from '../endpoint'
import { brokenStream, notAReply, serverFailure, transportFailure } from '../failure'
import { noting } from '../search'
import { serverErrorOf } from './errors'
import { type Events, eventsOf, readReply } from './reply'
import { requestEncoder } from './request'
import { noteSearch, searchTool } from './search'

/** Resolves to the events of a streamed reply, or else to the body. A refusal is thrown as the SDK's `APIError`. */
export type Send = (request: { stream?: boolean }, signal: AbortSignal) => Promise<unknown>

/** What differs between Anthropic's own API and each cloud. */
export interface Platform {
  open(): Send
  /** For the errors that only this platform has. */
  failureOf?(error: unknown): Failure | undefined
}

export function providerOn(platform: Platform, connection: Connection): Provider {
  const encode = requestEncoder(connection)
  let send: Send | undefined

  function failureOf(error: unknown, hasAnswered: boolean): Failure {
    const said = serverErrorOf(error)
    return (
      platform.failureOf?.(error) ??
      (said ? serverFailure(said, connection) : transportFailure(error, connection, hasAnswered))
    )
  }

  return async function* stream(prompt, signal) {
    const { search } = prompt
    const body = { ...encode(prompt), ...(search && { tools: [searchTool(search.domains)] }) }
    const spent = { usage: NO_USAGE }
    let hasAnswered = false
    try {
      send ??= platform.open()
      const answer = await send(body, signal)
      const events = prompt.stream ? (answer as Events) : eventsOf(answer as Anthropic.Message | undefined)
      if (!events) return notAReply(answer, connection)
      hasAnswered = true
      const reply = yield* readReply(
        search ? noting(events, search.searched, noteSearch) : events,
        prompt.usedCallIds,
        spent,
      )
      return reply ?? { ...brokenStream(connection), ...spent }
    } catch (error) {
      const failure = failureOf(error, hasAnswered)
      // A client holds on to the credentials that it found, or did not, and the user may now log in again.
      if (failure.type === 'auth' || failure.type === 'network') send = undefined
      return { ...failure, ...spent }
    }
  }
}
