/** The OpenAI SDK's client and errors, which are the same for Chat Completions and Responses. */
import { APIError, OpenAI } from 'openai'
import type { Failure } from '../core/model'
import type { Connection } from './endpoint'
import { serverFailure, transportFailure } from './failure'
import { NO_SDK_TIMEOUT, watchedFetch } from './http'
import { type ServerError, statusIn } from './server-error'

/** The SDK adds headers from the process's own variables to every request, and they are meant for OpenAI alone. */
function withoutOpenAiHeaders({ endpoint }: Connection): Record<string, null> {
  if (endpoint.profile.name === 'openai') return {}
  const custom = process.env.OPENAI_CUSTOM_HEADERS?.match(/^[^:\n]+(?=:)/gm) ?? []
  const names = ['openai-organization', 'openai-project', ...custom]
  return Object.fromEntries(names.map((name) => [name.trim().toLowerCase(), null]))
}

export function openClient(connection: Connection): OpenAI {
  const { baseUrl, apiKey } = connection.endpoint
  const withheld = withoutOpenAiHeaders(connection)
  const authorization = apiKey ? `Bearer ${apiKey}` : null
  return new OpenAI({
    baseURL: baseUrl,
    // The SDK insists on a key, and a null header keeps this one from being sent.
    apiKey: apiKey ?? 'none',
    defaultHeaders: { ...withheld, ...((!apiKey || 'authorization' in withheld) && { authorization }) },
    fetch: watchedFetch(connection.timeouts),
    maxRetries: 0,
    timeout: NO_SDK_TIMEOUT,
    logLevel: 'off',
  })
}

/** `refine` adds what the protocol can tell from the error's body. */
export function failureOf(
  error: unknown,
  connection: Connection,
  hasAnswered: boolean,
  refine: (said: ServerError, body: unknown) => ServerError,
): Failure {
  if (!(error instanceof APIError) || !(error.status || error.error))
    return transportFailure(error, connection, hasAnswered)
  const status = error.status ?? statusIn(error.code)
  const message = error.message.replace(/^\d+ /, '')
  const said = { status, labels: [error.type, error.code], message, headers: error.headers }
  return serverFailure(refine(said, error.error), connection)
}
