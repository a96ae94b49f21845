/** Anthropic Messages. */
import { type Anthropic, APIError, BaseAnthropic } from '@anthropic-ai/sdk'
import { NO_USAGE } from '../../core/ledger'
import type { Failure, Provider } from '../../core/model'
import type { Connection } from '../endpoint'
import { brokenStream, notAReply, serverFailure, transportFailure } from '../failure'
import { NO_SDK_TIMEOUT, watchedFetch } from '../http'
import { type Events, eventsOf, readReply } from './reply'
import { requestEncoder } from './request'

export { requestEncoder }

function failureOf(error: unknown, connection: Connection, hasAnswered: boolean): Failure {
  if (!(error instanceof APIError) || !(error.status || error.error))
    return transportFailure(error, connection, hasAnswered)
  // Where the body has no message, the SDK's own wraps it in the status and the request's path.
  const message =
    typeof error.apiMessage === 'string' ? error.apiMessage : error.message.replace(/^\d+ | \([^(]*path: .*\)$/g, '')
  return serverFailure(
    { status: error.status, labels: [error.type, error.errorCode], message, headers: error.headers },
    connection,
  )
}

export function connect(connection: Connection): Provider {
  const { baseUrl, apiKey, authToken, isOfficial } = connection.endpoint
  const client = new BaseAnthropic({
    baseURL: baseUrl,
    ...(authToken ? { authToken, apiKey: null } : { apiKey, authToken: null }),
    // The SDK sends a bearer token only, and many compatible servers read this header alone.
    defaultHeaders: apiKey && !isOfficial ? { 'x-api-key': apiKey } : {},
    fetch: watchedFetch(connection.timeouts),
    maxRetries: 0,
    timeout: NO_SDK_TIMEOUT,
    streamIdleTimeout: null,
    openTelemetry: false,
    logLevel: 'off',
  })
  const encode = requestEncoder(connection)

  return async function* stream(prompt, signal) {
    const body = encode(prompt)
    // Not `messages.create`, which prints a warning of its own at every step for a model that is being retired.
    const send = <Answer>() => client.post<Answer>('/v1/messages', { body, stream: prompt.stream, signal })
    const spent = { usage: NO_USAGE }
    let hasAnswered = false
    try {
      const whole = prompt.stream ? undefined : await send<Anthropic.Message | undefined>()
      const events = prompt.stream ? await send<Events>() : eventsOf(whole)
      if (!events) return notAReply(whole, connection)
      hasAnswered = true
      const reply = yield* readReply(events, prompt.usedCallIds, spent)
      return reply ?? { ...brokenStream(connection), ...spent }
    } catch (error) {
      return { ...failureOf(error, connection, hasAnswered), ...spent }
    }
  }
}
