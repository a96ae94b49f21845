/** OpenAI Responses, with nothing stored on the server: every request carries the whole conversation. */
import { isObject } from '../../core/content'
import { NO_USAGE } from '../../core/ledger'
import type { Provider } from '../../core/model'
import { bodyWriter } from '../body'
import type { Connection } from '../endpoint'
import { brokenStream, notAReply } from '../failure'
import { failureOf, openClient } from '../openai'
import { noting } from '../search'
import { responsesError } from './errors'
import { eventsOf, readReply } from './reply'
import { requestEncoder } from './request'
import { noteSearch, searchFields } from './search'

export { requestEncoder }

export function connect(connection: Connection): Provider {
  const client = openClient(connection)
  const encode = requestEncoder(connection)
  const write = bodyWriter()

  return async function* stream(prompt, signal) {
    const { search } = prompt
    const body = { ...encode(prompt), ...(search && searchFields(search.domains)) }
    using written = write(body)
    const options = { ...written.options, signal }
    const spent = { usage: NO_USAGE }
    let hasAnswered = false
    try {
      // `responses.create` throws a TypeError of its own over a body that is no response, and so hides it.
      const whole = body.stream ? undefined : await client.post<unknown>('/responses', options)
      const events = body.stream ? await client.responses.create(body, options) : isObject(whole) && eventsOf(whole)
      if (!events) return notAReply(whole, connection)
      hasAnswered = true
      const reply = yield* readReply(
        search ? noting(events, search.searched, noteSearch) : events,
        prompt.usedCallIds,
        spent,
      )
      return reply ?? { ...brokenStream(connection), ...spent }
    } catch (error) {
      return { ...failureOf(error, connection, hasAnswered, responsesError), ...spent }
    }
  }
}
