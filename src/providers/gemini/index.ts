/** Google's `generateContent`. */
// The web build reads no variable and no credential file, and brings no auth library with it.
import { ApiError, GoogleGenAI } from '@google/genai/web'
import { parseJson } from '../../core/content'
import { NO_USAGE } from '../../core/ledger'
import type { Failure, Provider } from '../../core/model'
import { type Connection, namesVersion } from '../endpoint'
import { brokenStream, notAReply, serverFailure, transportFailure } from '../failure'
import { errorIn, googleError } from '../google'
import { noting } from '../search'
import { type Exchange, openExchange } from './exchange'
import { readReply } from './reply'
import { requestEncoder } from './request'
import { noteSearch, SEARCH_TOOL } from './search'
import { outcomeOf } from './stops'

export { requestEncoder }

/** What the server said in place of a reply. */
function failureFrom({ status, headers, body = '' }: NonNullable<Exchange['answer']>, connection: Connection): Failure {
  const parsed = parseJson(body)
  const error = errorIn(parsed)
  if (error) return serverFailure(googleError(error, status === 200 ? undefined : status, headers), connection)
  if (status === 200) return notAReply(parsed ?? body, connection)
  return serverFailure({ status, labels: [], message: body, headers }, connection)
}

function failureOf(error: unknown, { answer, isSent }: Exchange, connection: Connection): Failure {
  // The SDK refuses a name that could change the path.
  if (!isSent && /invalid model/.test(String(error)))
    return {
      kind: 'failure',
      type: 'not_found',
      message: `"${connection.model.name}" cannot be a Gemini model's name.`,
    }
  const isCutJson = answer?.status === 200 && /^\s*(\{|$)/.test(answer.body ?? '')
  if (answer?.body !== undefined && !isCutJson) return failureFrom(answer, connection)
  // Of an error inside a stream, the SDK keeps the JSON only as the end of its message.
  if (answer && error instanceof ApiError)
    return failureFrom({ ...answer, body: error.message.slice(error.message.indexOf('{')) }, connection)
  if (/Incomplete JSON/.test(String(error))) return brokenStream(connection, 'it was incomplete, or not valid JSON')
  return transportFailure(error, connection, !!answer)
}

export function connect(connection: Connection): Provider {
  const { baseUrl, apiKey } = connection.endpoint
  const { models } = new GoogleGenAI({
    // The SDK insists on a key, and the exchange keeps this one from being sent.
    apiKey: apiKey ?? 'none',
    // Without `retryOptions` and `timeout`, it has neither.
    httpOptions: { baseUrl, ...(namesVersion(connection.endpoint) && { apiVersion: '' }) },
  })
  const encode = requestEncoder(connection)

  return async function* stream(prompt, signal) {
    const { search } = prompt
    const { contents, generationConfig, ...frame } = encode(prompt)
    using exchange = openExchange(connection, prompt.stream, signal)
    const request = {
      model: connection.model.name,
      contents,
      config: {
        ...frame,
        ...generationConfig,
        ...(search && { tools: [SEARCH_TOOL] }),
        abortSignal: exchange.signal,
        httpOptions: { fetch: exchange.fetch },
        // Left on, these send requests of their own, which no budget would bind.
        automaticContinuation: false,
        automaticFunctionCalling: { disable: true },
      },
    }
    const spent = { usage: NO_USAGE }
    try {
      const chunks = prompt.stream
        ? await models.generateContentStream(request)
        : [await models.generateContent(request)]
      const noted = search ? noting(chunks, search.searched, noteSearch) : chunks
      const reply = yield* readReply(noted, prompt.usedCallIds, spent, exchange.endSoon)
      if (reply) return outcomeOf(reply, spent.usage, connection)
      const { answer } = exchange
      const isNoReply = answer?.body !== undefined && !answer.body.includes('"candidates"')
      return isNoReply ? failureFrom(answer, connection) : { ...brokenStream(connection), ...spent }
    } catch (error) {
      return { ...failureOf(error, exchange, connection), ...spent }
    }
  }
}
