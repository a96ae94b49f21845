// A chat service of the tests' own, which the gateway reaches through a plugin.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Scenario, until } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'
import { startGateway } from '../helpers'

export function writePlugin(folder: string) {
  mkdirSync(join(folder, '.claude-plugin'), { recursive: true })
  const manifest = { name: 'toy', chatAdapters: { toy: './adapter.mjs' } }
  writeFileSync(join(folder, '.claude-plugin/plugin.json'), JSON.stringify(manifest))
  cpSync(join(import.meta.dir, 'toy-adapter.mjs'), join(folder, 'adapter.mjs'))
  return folder
}

export function toyService() {
  const waiting = new Map()
  let socket: any
  let serial = 0
  const call = (method: string, ...args: unknown[]) =>
    new Promise<any>((resolve, reject) => {
      waiting.set(++serial, ({ value, error }) => (error ? reject(new Error(error.message)) : resolve(value)))
      socket.send(JSON.stringify({ number: serial, method, args }))
    })
  const methods = {
    send(place, message) {
      const id = `m${toy.messages.length}`
      toy.messages.push({ id, ...place, ...message, versions: [message.text] })
      return id
    },
    edit(_, id, { text, buttons }) {
      const message = toy.messages.find((each) => each.id === id)
      Object.assign(message, { text, buttons }).versions.push(text)
    },
    fetch(name) {
      toy.fetched.push(name)
      return Buffer.from(toy.files[name]).toString('base64')
    },
  }
  const server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    fetch: (request, self) => void self.upgrade(request),
    websocket: {
      open(opened) {
        socket = opened
        toy.connections++
      },
      message(from, data) {
        const { number, method, args, ...answer } = JSON.parse(String(data))
        if (!method) return waiting.get(number)(answer)
        const outcome = toy.intercept(method, args.at(-1)) ?? { value: methods[method](...args) }
        from.send(JSON.stringify({ number, ...outcome }))
      },
    },
  })
  afterThisTest(() => void server.stop(true))
  const toy = {
    url: `ws://127.0.0.1:${server.port}`,
    connections: 0,
    messages: [] as any[],
    files: {} as Record<string, string | Uint8Array>,
    fetched: [] as string[],
    /** May answer a call in the service's place. */
    intercept: (_method: string, _message: any): object | undefined => undefined,
    call,
    drop: () => socket.close(),
    /** Resolves when the gateway lets the service be told. A private chat is named for its person. */
    say: (id: string, text: string, more: any = {}) =>
      call('receive', {
        id: crypto.randomUUID(),
        chat: more.group ?? id,
        sender: { id, name: more.name ?? id },
        mentionsBot: true,
        text,
        ...more,
      }),
    /** What a chat holds, without the lines of progress, which come or not by the clock. */
    texts: (chat: string) =>
      toy.messages
        .filter((each) => each.chat === chat && each.text && !/^Working:/.test(each.text))
        .map(({ text }) => text),
    see: (chat: string, pattern: RegExp) =>
      until(() => toy.messages.findLast((each) => each.chat === chat && pattern.test(each.text)), 30_000),
  }
  return toy
}

export const account = (toy: { url: string }, more = {}) => ({ service: 'toy', url: toy.url, owners: ['ann'], ...more })

export const connected = (gateway: { output: { stdout: string; stderr: string } }, name: string) =>
  until(() => gateway.output.stdout.includes(`The channel ${name} is connected`), 30_000).catch(() => {
    throw new Error(`${name} did not connect: ${gateway.output.stderr}`)
  })

export async function startWith(s: Scenario, config: any, env = {}) {
  const gateway = await startGateway(s, { config, env, args: ['--plugin-dir', writePlugin(join(s.home, 'toy'))] })
  await connected(gateway, Object.keys(config.channels)[0])
  return gateway
}

/** A gateway with one account, `toy`, whose owner is `ann`. */
export async function toyGateway(s: Scenario, settings = {}, config = {}) {
  const toy = toyService()
  return { toy, gateway: await startWith(s, { channels: { toy: account(toy, settings) }, ...config }) }
}
