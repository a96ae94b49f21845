import { expect } from 'bun:test'
import { join } from 'node:path'
import { afterThisTest } from '../support/setup'
import { scratchFolder } from '../support/system'
import { configure, runSandboxed, sandboxTest } from './helpers'

function serve(address: { hostname: string; port: 0 } | { unix: string }) {
  const seen: string[] = []
  const server = Bun.serve({
    ...address,
    fetch(request) {
      seen.push(new URL(request.url).pathname)
      return new Response('served')
    },
  })
  afterThisTest(() => void server.stop(true))
  return { seen, host: 'unix' in address ? '' : `${address.hostname}:${server.port}` }
}

const loopback = (hostname: string) => serve({ hostname, port: 0 })

sandboxTest('only an allowed host is reached, and a refusal names the host', async () => {
  const [allowed, refused] = [loopback('127.0.0.1'), loopback('127.0.0.2')]
  const { texts } = await runSandboxed(
    [
      `curl -sf http://${allowed.host}/a`,
      `curl -sf http://${refused.host}/b`,
      `curl -sf --noproxy '*' http://${refused.host}/direct`,
    ],
    { sandbox: { network: { allowedDomains: ['127.0.0.1'] } } },
  )
  expect(texts[0]).toBe('served')
  expect(texts[1]).toContain(`[The sandbox refused connecting to ${refused.host} (host is not on the allow list).]`)
  expect(texts[2]).toBe('Exit code 7')
  expect([allowed.seen, refused.seen]).toEqual([['/a'], []])
})

sandboxTest('a WebFetch rule allows a host, and any kind of denial wins from the next command on', async () => {
  const server = loopback('127.0.0.2')
  const allow = ['WebFetch(domain:127.0.0.2)']
  const changes = [
    [{ network: { deniedDomains: ['127.0.0.2'] } }, { allow }],
    [{}, { allow, deny: allow }],
    [{}, { allow, deny: ['WebFetch(domain:127.0.*.2)'] }],
    [{}, { allow }],
    [{}, { allow }],
  ]
  await runSandboxed(
    changes.map(([sandbox, permissions], index) => (_, s) => {
      configure(s, sandbox, permissions)
      return `curl -sf http://${server.host}/${index}`
    }),
    { permissions: { allow } },
  )
  expect(server.seen).toEqual(['/0', '/4'])
})

sandboxTest('Unix sockets are closed until allowAllUnixSockets opens them', async () => {
  const unix = join(scratchFolder(), 's')
  const server = serve({ unix })
  const fetch = (path: string) => `curl -sf --noproxy '*' --unix-socket ${unix} http://localhost/${path}`
  const { texts } = await runSandboxed([
    (_, s) => {
      configure(s, { network: { allowAllUnixSockets: true } })
      return fetch('closed')
    },
    fetch('open'),
  ])
  expect(texts).toEqual(['Exit code 7', 'served'])
  expect(server.seen).toEqual(['/open'])
})
