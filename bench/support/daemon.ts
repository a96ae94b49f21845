/** A gateway, and a client of its API that outlasts its restarts. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Created, Message } from '../../src/gateway/http/shapes'
import { launch, type Seat } from './process'

const TOKEN = crypto.randomUUID()
const PATIENCE_MS = 120_000

export async function daemonAt(seat: Seat, modelUrl: string) {
  const probe = Bun.serve({ hostname: '127.0.0.1', port: 0, fetch: () => new Response() })
  const { port } = probe
  await probe.stop()
  const env = { ...seat.agent.setup(modelUrl).env, LATIGO_GATEWAY_TOKEN: TOKEN }
  const flags = seat.agent.args('', false).slice(2)

  /** Sends it again for as long as the gateway is down. */
  async function request<Reply>(path: string, body?: object): Promise<Reply> {
    const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' }
    const sent = { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) }
    for (const end = Date.now() + PATIENCE_MS; Date.now() < end && !seat.signal.aborted; await sleep(20)) {
      const reply = await fetch(`http://127.0.0.1:${port}/api${path}`, sent)
        .then(async (response) => ({ status: response.status, text: await response.text() }))
        .catch(() => undefined)
      if (reply && reply.status < 300) return JSON.parse(reply.text)
      if (reply && reply.status !== 429) throw new Error(`${path} answered ${reply.status}: ${reply.text}`)
    }
    throw new Error(`${path} was never answered.`)
  }

  return {
    async start() {
      const { pid, done } = launch(seat, ['gateway', '--port', `${port}`, ...flags], env)
      const ended = done.catch(() => {})
      await Promise.race([request('/health'), done])
      const kill = async () => void (process.kill(pid, 'SIGKILL') && (await ended))
      return { pid, kill }
    },
    newSession: async () => (await request<Created>('/sessions', {})).id,
    send: (session: string, text: string) => request<Message>(`/sessions/${session}/messages`, { text, key: text }),
    async resultOf({ id }: Message): Promise<NonNullable<Message['result']>> {
      for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(200)) {
        const { result } = await request<Message>(`/messages/${id}`)
        if (result) return result
      }
      throw new Error(`The message ${id} was accepted, and never answered.`)
    },
  }
}
