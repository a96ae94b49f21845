/** Every request starts here, and every answer leaves with the same guards. */

import { messageOf, UserError } from '../../core/errors'
import type { Upgrade } from '../../host/serve'
import { StoreFault } from '../../host/store'
import { checked } from '../checked'
import type { Gateway } from '../ports'
import { assets } from '../web/assets'
import { decoded, openApi } from './api'
import { openDoor } from './door'
import type { Events } from './events'
import { bodyReader, parseBody, perMinute } from './limits'
import type { Site } from './origins'
import { Refusal } from './refusal'
import { SignIn } from './shapes'

const GUARDS = {
  'content-security-policy':
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
}

export function responder(gateway: Gateway, site: Site, events: Events) {
  const { requestsPerMinute, bodySeconds } = gateway.config
  const door = openDoor(gateway, site.port)
  const api = openApi(gateway, door, events)
  // Apart from the API's, so that those without a token cannot use up what is for those with one.
  const [countRequest, readBody] = [perMinute(requestsPerMinute, 'requests'), bodyReader(bodySeconds)]
  let files: ReturnType<typeof assets> | undefined

  async function post(request: Request, path: string): Promise<Response | undefined> {
    const { headers } = request
    if (path === '/sign-in')
      return door.signIn(headers, checked(SignIn, parseBody(await readBody(request)), 'The body').ticket)
    if (path === '/sign-out') return door.signOut(headers)
    const hook = /^\/hooks\/([^/]+)$/.exec(path)?.[1]
    if (!hook) return undefined
    const body = await readBody(request)
    return gateway.receiveHook?.(decoded(hook), headers, body)
  }

  async function file(path: string): Promise<Response | undefined> {
    files ??= assets().catch((error) => {
      files = undefined
      throw error
    })
    const found = (await files).get(path)
    return found && new Response(found.body, { headers: { 'content-type': found.type } })
  }

  async function answer(request: Request, upgrade: Upgrade): Promise<Response | undefined> {
    site.admit(request.headers)
    const { method } = request
    const url = new URL(request.url)
    const path = url.pathname
    if (/^\/api(\/|$)/.test(path)) return api(request, url, upgrade)
    countRequest(path.startsWith('/hooks/') ? 'hooks' : 'page')
    const response = method === 'POST' ? await post(request, path) : /^(GET|HEAD)$/.test(method) && (await file(path))
    if (response) return response
    throw new Refusal(404, `Nothing answers ${method} at this path.`)
  }

  function failure(error: unknown): Response {
    if (error instanceof StoreFault) {
      gateway.warn(`A request failed: ${messageOf(error)}`)
      // The cause names a path, and a webhook's sender is not the owner.
      const message = 'The gateway cannot use its database now, so nothing was stored. Send it again later.'
      return Response.json({ error: message }, { status: 503, headers: { 'retry-after': '60' } })
    }
    if (error instanceof UserError) {
      const { status = 400, headers = {} } = error instanceof Refusal ? error : {}
      return Response.json({ error: error.message }, { status, headers })
    }
    gateway.warn(`A request failed: ${messageOf(error)}`)
    return Response.json({ error: `The gateway failed: ${messageOf(error)}` }, { status: 500 })
  }

  return async (request: Request, upgrade: Upgrade): Promise<Response | undefined> => {
    const response = await answer(request, upgrade).catch(failure)
    for (const [name, value] of Object.entries(GUARDS)) response?.headers.set(name, value)
    return response
  }
}
