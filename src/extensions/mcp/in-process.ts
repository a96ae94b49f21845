/** A server that lives in the program that drives Latigo. */
import { deserializeMessage, type Transport } from '@modelcontextprotocol/client'
import { objectOf } from '../../core/content'
import type { Channel } from '../../core/link'

export function inProcessTransport(channel: Channel): Transport {
  const closed = new AbortController()
  const requests = new Map<unknown, AbortController>()
  const receive = (message: unknown) => {
    if (!closed.signal.aborted) transport.onmessage?.(deserializeMessage(JSON.stringify(message ?? null)))
  }
  const transport: Transport = {
    start: async () => channel.listen(receive),
    async send(message) {
      const { id, method, params } = objectOf(message)
      // A server does not answer a cancelled request, so nothing else would end the wait.
      if (method === 'notifications/cancelled') requests.get(objectOf(params).requestId)?.abort()
      if (id === undefined || method === undefined) return void (await channel.send(objectOf(message), closed.signal))
      const own = new AbortController()
      requests.set(id, own)
      try {
        receive({
          ...objectOf(await channel.send(objectOf(message), AbortSignal.any([own.signal, closed.signal]))),
          id,
        })
      } finally {
        requests.delete(id)
      }
    },
    async close() {
      closed.abort()
      transport.onclose?.()
    },
  }
  return transport
}
