/** Answers what is under `/api`, from `gateway.routes`. */

import { oneLine } from '../../core/text'
import type { Upgrade } from '../../host/serve'
import { checked } from '../checked'
import type { Gateway } from '../ports'
import type { Route } from '../route'
import type { Door } from './door'
import type { Events } from './events'
import { bodyReader, parseBody, perMinute } from './limits'
import { Refusal } from './refusal'
import { demand } from './rights'

export function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment)
  } catch {
    throw new Refusal(400, `The path has a bad escape in "${oneLine(segment, 100)}".`)
  }
}

function paramsOf({ path }: Route, given: string[]): Record<string, string> | undefined {
  const wanted = path.split('/')
  if (wanted.length !== given.length) return undefined
  const pairs = wanted.map((part, at) => [part, given[at] ?? ''] as const)
  if (!pairs.every(([part, value]) => (part.startsWith(':') ? value : part === value))) return undefined
  return Object.fromEntries(pairs.flatMap(([part, value]) => (part.startsWith(':') ? [[part.slice(1), value]] : [])))
}

function findRoute(routes: readonly Route[], method: string, pathname: string) {
  const given = pathname.slice('/api'.length).split('/').map(decoded)
  const fitting = routes.flatMap((route) => {
    const params = paramsOf(route, given)
    return params ? [{ route, params }] : []
  })
  const found = fitting.find(({ route }) => route.method === method)
  if (found) return found
  const allow = fitting.map(({ route }) => route.method).join(', ')
  if (allow) throw new Refusal(405, `This path takes ${allow}.`, { allow })
  throw new Refusal(404, `There is no route ${oneLine(pathname, 200)}. They are listed at /api/openapi.json.`)
}

export function openApi(gateway: Gateway, door: Door, events: Events) {
  const { requestsPerMinute, bodySeconds } = gateway.config
  const [countRequest, readBody] = [perMinute(requestsPerMinute, 'requests'), bodyReader(bodySeconds)]

  return async (request: Request, url: URL, upgrade: Upgrade): Promise<Response | undefined> => {
    let caller = door.identify(request.headers, url)
    countRequest(caller.who.name)
    const query = Object.fromEntries(url.searchParams)
    if (url.pathname === '/api/events') {
      if (upgrade(events.handlerFor(caller, query))) return undefined
      throw new Refusal(426, 'This path takes a WebSocket.', { upgrade: 'websocket' })
    }
    const { route, params } = findRoute(gateway.routes, request.method, url.pathname)
    demand(gateway, caller.who, route.needs)
    const bytes = route.body && (await readBody(request))
    // It may have been revoked while its body came.
    if (bytes) caller = door.identify(request.headers, url)
    const reply = await route.handle({
      who: caller.who,
      params,
      query: route.query && checked(route.query, query, 'The query'),
      body: route.body && bytes && checked(route.body, parseBody(bytes), 'The body'),
    })
    if (reply === undefined) throw new Refusal(404, `Nothing was found for ${oneLine(url.pathname, 200)}.`)
    return Response.json(reply, { status: route.status ?? 200 })
  }
}
