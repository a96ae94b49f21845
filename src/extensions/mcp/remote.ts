/** The transport to a server at a URL, with its headers and its login. */
import {
  type FetchLike,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client'
import { isObject, parseJson } from '../../core/content'
import type { Env } from '../../core/env'
import type { RemoteAddress } from '../../core/mcp'
import { oneLine } from '../../core/text'
import { run } from '../../host/process'
import { bearerFetch } from './bearer'
import { credentialsOf } from './credentials'
import { type Refuse, withinSize } from './limits'
import { webSocketTransport } from './websocket'

const HELPER_MS = 10_000

interface Parts {
  cwd: string
  env: Env
  home: string
  signal: AbortSignal
  holdSecret(secret: string): void
  refuse: Refuse
  /** A request that carries the login has failed. */
  onFailure(error: Error): void
}

async function headersOf({ headers, headersHelper }: RemoteAddress, { cwd, env, signal }: Parts) {
  if (!headersHelper) return headers
  const limits = { signal, timeoutMs: HELPER_MS, maxBytes: 100_000, isTethered: true }
  const { code, stdout, stderr } = await run(['/bin/sh', '-c', headersHelper], { cwd, env, ...limits })
  const printed = parseJson(stdout)
  if (code !== 0 || !isObject(printed))
    throw new Error(`its headersHelper must print a JSON object and exit with 0. ${oneLine(stderr, 200)}`.trim())
  return { ...headers, ...Object.fromEntries(Object.entries(printed).map(([name, value]) => [name, String(value)])) }
}

export async function remoteTransport(name: string, address: RemoteAddress, parts: Parts): Promise<Transport> {
  const { home, holdSecret, refuse, onFailure } = parts
  const headers = await headersOf(address, parts)
  if (address.type === 'ws') return webSocketTransport(address.url, headers, refuse)
  const bearer = bearerFetch(name, credentialsOf(home, name, address.url), holdSecret)
  const authorized: FetchLike = (url, init) =>
    bearer(url, init).catch((error) => {
      onFailure(error)
      throw error
    })
  const hasOwnKey = Object.keys(headers).some((header) => /^authorization$/i.test(header))
  const send = hasOwnKey ? fetch : authorized
  return new (address.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(address.url), {
    requestInit: { headers },
    fetch: async (url, init) => withinSize(await send(url, init), refuse),
  })
}
