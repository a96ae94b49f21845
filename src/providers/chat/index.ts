/** OpenAI Chat Completions, as OpenAI and the many servers that imitate it speak it. */
import { NO_USAGE } from '../../core/ledger'
import type { Provider } from '../../core/model'
import { bodyWriter } from '../body'
import type { Connection } from '../endpoint'
import { brokenStream, notAReply } from '../failure'
import { failureOf, openClient } from '../openai'
import { chatError, throwIfError } from './errors'
import { chunksOf, readReply } from './reply'
import { requestEncoder } from './request'

export { requestEncoder }

export function connect(connection: Connection): Provider {
  const client = openClient(connection)
  const encode = requestEncoder(connection)
  const write = bodyWriter()

  return async function* stream(prompt, signal) {
    const request = encode(prompt)
    using written = write(request)
    const options = { ...written.options, signal }
    const spent = { usage: NO_USAGE }
    let hasAnswered = false
    try {
      const whole = request.stream ? undefined : await client.chat.completions.create(request, options)
      throwIfError(whole)
      const chunks = request.stream ? await client.chat.completions.create(request, options) : chunksOf(whole)
      if (!chunks) return notAReply(whole, connection)
      hasAnswered = true
      const reply = yield* readReply(chunks, prompt.usedCallIds, spent)
      return reply ?? { ...brokenStream(connection), ...spent }
    } catch (error) {
      return { ...failureOf(error, connection, hasAnswered, chatError), ...spent }
    }
  }
}
