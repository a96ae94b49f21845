import { expect } from 'bun:test'
import { createHash } from 'node:crypto'
import { type Scenario, until } from '../support/scenario'
import { httpToy, serve } from './helpers'

/** An MCP server that is its own authorisation server. Each refresh token is good for one use. */
export function guarded() {
  const answer = httpToy({ tools: ['echo', 'write'] })
  const state = { access: '', refresh: '', scope: '', issued: 0, refreshes: 0, gate: async () => {} }
  let challenge: string | null
  const url: string = serve({
    async fetch(request: Request) {
      const { pathname, searchParams: query } = new URL(request.url)
      if (pathname.includes('oauth-protected-resource'))
        return Response.json({ resource: `${url}/mcp`, authorization_servers: [url] })
      if (pathname.includes('oauth-authorization-server'))
        return Response.json({
          issuer: url,
          authorization_endpoint: `${url}/authorize`,
          token_endpoint: `${url}/token`,
          registration_endpoint: `${url}/register`,
          response_types_supported: ['code'],
          code_challenge_methods_supported: ['S256'],
        })
      if (pathname === '/register') return Response.json({ ...((await request.json()) as object), client_id: 'dummy' })
      if (pathname === '/authorize') {
        challenge = query.get('code_challenge')
        state.scope = query.get('scope') ?? ''
        return Response.redirect(`${query.get('redirect_uri')}?code=dummy&state=${query.get('state')}`)
      }
      if (pathname === '/token') {
        const form = new URLSearchParams(await request.text())
        const isRefresh = form.get('grant_type') === 'refresh_token'
        if (isRefresh) state.refreshes++
        const proof = createHash('sha256')
          .update(form.get('code_verifier') ?? '')
          .digest('base64url')
        if (isRefresh ? form.get('refresh_token') !== state.refresh : proof !== challenge)
          return Response.json({ error: 'invalid_grant' }, { status: 400 })
        Object.assign(state, { access: `dummy-access-${++state.issued}`, refresh: `dummy-refresh-${state.issued}` })
        return Response.json({ access_token: state.access, refresh_token: state.refresh, token_type: 'Bearer' })
      }
      if (request.method !== 'POST') return new Response(null, { status: 405 })
      const refuse = (status: number, why: string) =>
        new Response(null, { status, headers: { 'www-authenticate': `Bearer ${why}` } })
      if (request.headers.get('authorization') !== `Bearer ${state.access}`) {
        await state.gate()
        return refuse(401, 'scope="read"')
      }
      const message: any = await request.json()
      const lacksScope = message.params?.name === 'write' && !state.scope.includes('write')
      return lacksScope ? refuse(403, 'error="insufficient_scope", scope="write"') : answer(message)
    },
  })
  return { state, servers: { toy: { type: 'http', url: `${url}/mcp` } } }
}

export async function logIn(s: Scenario) {
  const login = s.start(['mcp', 'login', 'toy'], { model: false, env: { BROWSER: 'true' } })
  const [page] = await until(() => /^http\S+(?=\n)/m.exec(login.output.stdout), 25_000)
  const forged = await fetch(`${new URL(page).searchParams.get('redirect_uri')}?code=forged&state=wrong`)
  expect(forged.status).toBe(400)
  await fetch(page)
  return login.done
}
