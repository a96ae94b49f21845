/**
 * Anthropic Messages, on Anthropic's server or one that imitates it. Of the SDK, only the stream reader and the errors
 * are used: its client brings every other API along, and loading that took a tenth of start-up.
 */
import { APIError } from '@anthropic-ai/sdk/core/error'
import { Stream } from '@anthropic-ai/sdk/core/streaming'
import { version } from '../../../package.json'
import { parseJson } from '../../core/content'
import type { Provider } from '../../core/model'
import { bodyWriter } from '../body'
import { anthropicRoot, type Connection } from '../endpoint'
import { loginHeaders, watchedFetch } from '../http'
import { extraHeaders } from './headers'
import { providerOn, type Send } from './messages'

export { requestEncoder } from './request'

async function* eventsIn(response: Response): AsyncGenerator<unknown> {
  for await (const { event, data } of Stream.rawEvents(response)) {
    if (event === 'error') throw new APIError(undefined, parseJson(data) ?? data, undefined, response.headers)
    if (event && event !== 'ping' && data) yield JSON.parse(data)
  }
}

async function refusalIn(response: Response): Promise<APIError> {
  // The status and the headers say whether and when to try again, even if the body is cut off.
  const text = await response.text().catch(() => '')
  const body = parseJson(text)
  return APIError.generate(response.status, body ?? undefined, body ? undefined : text, response.headers)
}

function sender(connection: Connection): Send {
  const { endpoint } = connection
  const url = `${anthropicRoot(endpoint).replace(/\/$/, '')}/v1/messages`
  const headers = new Headers({
    accept: 'application/json',
    'content-type': 'application/json',
    'user-agent': `Latigo/${version}`,
    ...loginHeaders(endpoint),
  })
  for (const [name, value] of Object.entries(extraHeaders(connection))) headers.set(name, value)
  const [write, fetch] = [bodyWriter(), watchedFetch(connection.timeouts)]

  return async (request, signal) => {
    using written = write(request)
    const response = await fetch(url, { method: 'POST', headers, body: written.options.body, signal })
    if (!response.ok) throw await refusalIn(response)
    if (request.stream) return eventsIn(response)
    const text = await response.text()
    return response.headers.get('content-type')?.includes('json') && text ? JSON.parse(text) : text
  }
}

export const connect = (connection: Connection): Provider => providerOn({ open: () => sender(connection) }, connection)
