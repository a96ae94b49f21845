/** Anthropic Messages. */
import { APIError, BaseAnthropic } from '@anthropic-ai/sdk'
import { Messages } from '@anthropic-ai/sdk/resources/messages'
import type { Provider } from '../../core/model'
import type { Connection } from '../endpoint'
import { brokenStream, serverFailure, transportFailure } from '../failure'
import { NO_SDK_TIMEOUT, watchedFetch } from '../http'
import { eventsOf, readReply } from './reply'
import { requestEncoder } from './request'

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
  const messages = new Messages(client)
  const encode = requestEncoder(connection)

  return async function* stream(prompt, signal) {
    const request = encode(prompt)
    let hasAnswered = false
    try {
      const events = prompt.stream
        ? await messages.create({ ...request, stream: true }, { signal })
        : eventsOf(await messages.create(request, { signal }))
      hasAnswered = true
      const reply = yield* readReply(events, prompt.usedCallIds)
      return reply ?? brokenStream(connection)
    } catch (error) {
      if (!(error instanceof APIError) || !(error.status || error.error))
        return transportFailure(error, connection, hasAnswered)
      const message = error.apiMessage ?? error.message.replace(/^\d+ /, '')
      return serverFailure(
        { status: error.status, labels: [error.type, error.errorCode], message, headers: error.headers },
        connection,
      )
    }
  }
}
