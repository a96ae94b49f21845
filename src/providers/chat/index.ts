/** OpenAI Chat Completions, as OpenAI and the many servers that imitate it speak it. */
import { APIError, OpenAI } from 'openai'
import { NO_USAGE } from '../../core/ledger'
import type { Failure, Provider } from '../../core/model'
import type { Connection } from '../endpoint'
import { brokenStream, notAReply, serverFailure, transportFailure } from '../failure'
import { NO_SDK_TIMEOUT, watchedFetch } from '../http'
import { chunksOf, readReply } from './reply'
import { requestEncoder } from './request'

export { requestEncoder }

function failureOf(error: unknown, connection: Connection, hasAnswered: boolean): Failure {
  if (!(error instanceof APIError) || !(error.status || error.error))
    return transportFailure(error, connection, hasAnswered)
  // Inside a stream, some servers put the status where the code belongs.
  const status = error.status ?? (/^[45]\d\d$/.test(String(error.code)) ? Number(error.code) : undefined)
  const message = error.message.replace(/^\d+ /, '')
  return serverFailure({ status, labels: [error.type, error.code], message, headers: error.headers }, connection)
}

export function connect(connection: Connection): Provider {
  const { baseUrl, apiKey } = connection.endpoint
  const client = new OpenAI({
    baseURL: baseUrl,
    // The SDK insists on a key, and a null header keeps this one from being sent.
    apiKey: apiKey ?? 'none',
    defaultHeaders: apiKey ? {} : { authorization: null },
    fetch: watchedFetch(connection.timeouts),
    maxRetries: 0,
    timeout: NO_SDK_TIMEOUT,
    logLevel: 'off',
  })
  const encode = requestEncoder(connection)

  return async function* stream(prompt, signal) {
    const request = encode(prompt)
    const spent = { usage: NO_USAGE }
    let hasAnswered = false
    try {
      const whole = request.stream ? undefined : await client.chat.completions.create(request, { signal })
      const chunks = request.stream ? await client.chat.completions.create(request, { signal }) : chunksOf(whole)
      if (!chunks) return notAReply(whole, connection)
      hasAnswered = true
      const reply = yield* readReply(chunks, prompt.usedCallIds, spent)
      return reply ?? { ...brokenStream(connection), ...spent }
    } catch (error) {
      return { ...failureOf(error, connection, hasAnswered), ...spent }
    }
  }
}
