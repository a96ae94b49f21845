/** Sends the stored token with each request, and renews it. It never starts a login: that takes the user. */
import {
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  isStrictScopeSuperset,
  OAuthError,
  OAuthErrorCode,
  refreshAuthorization,
} from '@modelcontextprotocol/client'
import { type Credentials, type Login, NeedsLogin } from './credentials'
import { withinSize } from './limits'
import type { ServerRecord } from './record'

const OAUTH_TIMEOUT_MS = 30_000
const PASSING: string[] = [
  OAuthErrorCode.ServerError,
  OAuthErrorCode.TemporarilyUnavailable,
  OAuthErrorCode.TooManyRequests,
]

/** For an authorisation server. It gets none of the MCP server's headers. */
export const oauthFetch: FetchLike = async (url, init) =>
  withinSize(await fetch(url, { ...init, signal: AbortSignal.timeout(OAUTH_TIMEOUT_MS) }))

/** Undefined if the login is over. A failure that may pass is thrown, and keeps it. */
async function renewed(login: Login, refreshToken: string): Promise<Login | undefined> {
  const { authorizationServerUrl, authorizationServerMetadata: metadata } = login.discovery
  try {
    const tokens = await refreshAuthorization(authorizationServerUrl, {
      ...(metadata && { metadata }),
      ...(login.resource && { resource: login.resource }),
      clientInformation: login.client,
      refreshToken,
      fetchFn: oauthFetch,
    })
    return { ...login, tokens: { ...login.tokens, ...tokens } }
  } catch (error) {
    if (error instanceof OAuthError && !PASSING.includes(error.code)) return undefined
    throw error
  }
}

export function bearerFetch(
  server: string,
  record: ServerRecord<Credentials>,
  hold: (secret: string) => void,
): FetchLike {
  // Read each time, so that a login or a refresh by another process applies at once.
  function stored(): string | undefined {
    const { login, secret } = record.read()
    const { access_token, refresh_token, id_token } = login?.tokens ?? {}
    for (const each of [access_token, refresh_token, id_token, login?.client.client_secret, secret?.value])
      if (each) hold(each)
    return access_token
  }

  /** A refresh token may be good for one use, so whoever gets the lock second takes the first one's result. */
  const renew = (refused: string) =>
    record.update(async (held) => {
      const { login } = held
      if (login?.tokens.access_token !== refused || !login.tokens.refresh_token) return held
      return { ...held, login: await renewed(login, login.tokens.refresh_token) }
    })

  async function refusal(response: Response): Promise<Error | undefined> {
    const { scope, resourceMetadataUrl, error } = extractWWWAuthenticateParams(response)
    const wantsMore = response.status === 403 && error === 'insufficient_scope'
    if (response.status !== 401 && !wantsMore) return undefined
    await response.body?.cancel()
    const { login } = record.read()
    if (wantsMore && login && !isStrictScopeSuperset(computeScopeUnion(login.scope, scope), login.scope))
      return new Error(`it wants the scope "${scope ?? ''}", which the last login asked for. Your account may lack it`)
    await record.update((held) => ({ ...held, challenge: { scope, metadataUrl: resourceMetadataUrl?.href } }))
    return new NeedsLogin(server, wantsMore ? `it needs a login with the scope "${scope ?? ''}"` : 'it needs a login')
  }

  return async (url, init) => {
    function send(token: string | undefined) {
      const headers = new Headers(init?.headers)
      if (token) headers.set('authorization', `Bearer ${token}`)
      return fetch(url, { ...init, headers })
    }
    const token = stored()
    let response = await send(token)
    if (response.status === 401 && token) await renew(token)
    const fresh = response.status === 401 ? stored() : undefined
    if (fresh && fresh !== token) {
      await response.body?.cancel()
      response = await send(fresh)
    }
    const error = await refusal(response)
    if (error) throw error
    return response
  }
}
