import { connect } from 'node:net'
import { type Scenario, until } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'
import { client, type RunningGateway, TOKEN } from '../helpers'

/** A subcommand, from a shell that has no token. */
export const command = (s: Scenario, ...args: string[]) => s.run(['gateway', ...args], { model: false })

export const printed = async (s: Scenario, ...args: string[]) => (await command(s, ...args)).stdout.trim()

export const bearing = (g: RunningGateway, token: string) => client(g.url, { authorization: `Bearer ${token}` })

export const swap = (g: RunningGateway, link: string, headers = {}) =>
  client(g.url, headers).request('POST', '/sign-in', { ticket: link.split('#ticket=')[1] })

export async function signIn(g: RunningGateway, link: string) {
  const cookie = (await swap(g, link)).headers.get('set-cookie')!.split(';')[0]!
  return { cookie, ...client(g.url, { cookie, origin: g.url }) }
}

export const AS_OWNER = { authorization: `Bearer ${TOKEN}` }

export const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': btoa('0123456789abcdef'),
}

/** For what `fetch` would put right, or would read to its end. */
export function raw(g: RunningGateway, line: string, headers: Record<string, string | number> = {}, body = '') {
  const socket = connect(Number(g.port), '127.0.0.1').on('error', () => {})
  afterThisTest(() => socket.destroy())
  let text = ''
  socket.setEncoding('latin1').on('data', (chunk) => {
    text += chunk
  })
  const fields = Object.entries({ host: `127.0.0.1:${g.port}`, ...headers }).map((field) => field.join(': '))
  socket.write([`${line} HTTP/1.1`, ...fields, '', body].join('\r\n'))
  const status = async () => Number((await until(() => /^HTTP\/1.1 (\d+)/.exec(text)))[1])
  return { socket, status, text: () => text }
}
