// A real gateway in a scenario's home.
import { Database } from 'bun:sqlite'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { MODELS, type Scenario, until } from '../support/scenario'
import { afterThisTest } from '../support/setup'

export const TOKEN = 'a-token-for-the-tests-0123456789'

export const gatewayFile = (s: Scenario, name = '') => join(s.home, '.latigo/gateway', name)

export function configure(s: Scenario, config: object | string) {
  mkdirSync(gatewayFile(s), { recursive: true })
  writeFileSync(gatewayFile(s, 'config.json'), typeof config === 'string' ? config : JSON.stringify(config))
}

export const launch = (s: Scenario, args: string[] = [], env = {}) =>
  s.start(['gateway', '--port', '0', '--model', MODELS.anthropic, ...args], {
    model: false,
    env: { LATIGO_GATEWAY_TOKEN: TOKEN, ...env },
  })

/** Runs SQL on the gateway's database, as its subcommands do from their own processes. */
export function database(s: Scenario) {
  const db = new Database(gatewayFile(s, 'gateway.db'))
  db.run('PRAGMA busy_timeout = 10000')
  afterThisTest(() => db.close())
  return (sql: string, ...values: any[]): any[] => db.query(sql).all(...values)
}

type Start = { config?: object | string; args?: string[]; env?: Record<string, string | undefined> }

/** Requests to a gateway, with these headers. A body that is not a string goes as JSON. */
export function client(url: string, headers: Record<string, string>) {
  async function request(method: string, path: string, body?: unknown) {
    const sent = body === undefined || typeof body === 'string' ? body : JSON.stringify(body)
    const response = await fetch(url + path, { method, headers, body: sent })
    const text = await response.text()
    const isJson = response.headers.get('content-type')?.includes('json')
    return { status: response.status, headers: response.headers, body: (isJson ? JSON.parse(text) : text) as any }
  }
  const succeeding = (method: string) => async (path: string, body?: unknown) => {
    const answer = await request(method, path, body)
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`)
    return answer.body
  }
  const [get, post] = [succeeding('GET'), succeeding('POST')]
  const resultOf = (message: { id: string }) =>
    until(async () => (await get(`/api/messages/${message.id}`)).result, 30_000)
  return {
    /** Gives the status, the headers and the body, whatever the status. */
    request,
    /** These three give the body, and throw from 300 up. */
    get,
    post,
    delete: succeeding('DELETE'),
    resultOf,
    /** Sends a message, to a new session unless one is given, and waits for its result. */
    async ask(text: string, to: { session?: string; agent?: string } = {}) {
      const message = to.session
        ? await post(`/api/sessions/${to.session}/messages`, { text })
        : (await post('/api/sessions', { agent: to.agent, message: { text } })).message
      return { session: message.session as string, ...(await resultOf(message)) }
    },
    /** Resolves once the WebSocket has said hello. */
    async events(query = '') {
      const socket = new WebSocket(`${url.replace('http', 'ws')}/api/events${query}`, { headers } as any)
      const frames: any[] = []
      socket.onmessage = ({ data }) => frames.push(JSON.parse(data))
      const closed = new Promise<number>((resolve) => socket.addEventListener('close', ({ code }) => resolve(code)))
      afterThisTest(() => socket.close())
      const frame = (predicate: (frame: any) => unknown) => until(() => frames.find(predicate), 30_000)
      return { socket, frames, closed, frame, hello: await frame(({ type }) => type === 'hello') }
    },
  }
}

export type RunningGateway = Awaited<ReturnType<typeof startGateway>>

/** Resolves once it listens, to the process and a client with the owner's token. `args` may hold another `--port`. */
export async function startGateway(s: Scenario, { config, args, env }: Start = {}) {
  if (config) configure(s, config)
  const daemon = launch(s, args, env)
  const [, url = '', link = ''] = await until(() => {
    if (daemon.child.exitCode !== null) throw new Error(`The gateway has exited: ${daemon.output.stderr}`)
    return /^Listening on (\S+)\nSign in.* (\S+)\n/m.exec(daemon.output.stdout)
  }, 30_000)
  return {
    ...daemon,
    ...client(url, { authorization: `Bearer ${env?.LATIGO_GATEWAY_TOKEN ?? TOKEN}` }),
    url,
    port: new URL(url).port,
    /** The one-time link that it printed. */
    link,
    /** Drains it, or with SIGKILL does not. */
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      daemon.kill(signal)
      return daemon.done
    },
  }
}
