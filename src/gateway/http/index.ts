/** The part that serves the page, the API, its WebSocket and incoming webhooks. */
import { codeOf, messageOf, UserError } from '../../core/errors'
import { count } from '../../core/text'
import { listen } from '../../host/serve'
import type { Config } from '../configuration'
import { modelFaults } from '../model-faults'
import type { Gateway, Health, Part } from '../ports'
import { LIFE_SECONDS, newLink, OWNER } from './credentials'
import { openEvents } from './events'
import { siteOf } from './origins'
import { adoptOwnersToken } from './owner'
import { responder } from './respond'
import { messageRoutes } from './routes/messages'
import { overviewRoutes } from './routes/overview'
import { sessionRoutes } from './routes/sessions'
import { undoRoutes } from './routes/undo'

/** Clients have nothing to say on the socket. */
const LARGEST_FRAME = 1024

function bind({ host, port }: Config, respond: ReturnType<typeof responder>) {
  try {
    return listen({ host, port, largestFrame: LARGEST_FRAME, respond })
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'it is in use. Choose another with --port.' : messageOf(error)
    throw new UserError(`Cannot listen on port ${port} of ${host}: ${cause}`)
  }
}

export function startServer(gateway: Gateway): Part {
  const { config, store, say, warn, pool } = gateway
  const events = openEvents(gateway)
  const followRotation = adoptOwnersToken(gateway)
  gateway.routes.push(
    ...sessionRoutes(gateway),
    ...messageRoutes(gateway, events.changed),
    ...undoRoutes(gateway, events.changed),
    ...overviewRoutes(gateway),
  )
  const server = bind(config, (request, upgrade) => respond(request, upgrade))
  const site = siteOf(config, server.port)
  const respond = responder(gateway, site, events)

  const announce = () =>
    store.atomically(() => {
      store.query('DELETE FROM listener')
      store.query('INSERT INTO listener VALUES (?, ?)', site.address, site.page)
    })

  /** Only a write shows that the disk is full. */
  function databaseHealth(): Health {
    try {
      announce()
      return { part: 'database', isWell: true, detail: 'writable' }
    } catch (error) {
      return { part: 'database', isWell: false, detail: messageOf(error) }
    }
  }

  announce()
  const link = newLink(store, site.page, OWNER)
  if (!site.isLoopback)
    warn(`Other machines can reach ${config.host}, and the gateway has no TLS. Put a proxy or a VPN in front of it.`)
  say(`Listening on ${site.address}`)
  say(`Sign in, once and within ${LIFE_SECONDS.ticket / 60} minutes: ${link}`)
  void gateway.guard(async () => {
    for (const { detail } of await modelFaults(gateway)) warn(detail)
  })

  return {
    tick() {
      events.flush()
      followRotation()
    },
    health() {
      const state = pool.isDraining() ? 'shutting down' : count(events.count(), 'socket')
      return [{ part: 'server', isWell: !pool.isDraining(), detail: `${site.address}, ${state}` }, databaseHealth()]
    },
    stop() {
      events.close()
      server.stop()
    },
  }
}
