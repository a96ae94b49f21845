/** Who is asking: by a bearer token, or by the cookie that a ticket was swapped for. */
import type { Principal } from '../access'
import type { Gateway } from '../ports'
import { dropPass, holderOf, issuePass, type Kind, LIFE_SECONDS } from './credentials'
import { perMinute } from './limits'
import { Refusal } from './refusal'

const MOST_FAILURES = 20

export interface Caller {
  who: Principal & { kind: 'client' }
  /** Whether its credential holds even now. */
  isValid(): boolean
}

export interface Door {
  identify(headers: Headers, url: URL): Caller
  signIn(headers: Headers, ticket: string): Response
  signOut(headers: Headers): Response
}

const unknown = (message: string) => new Refusal(401, message, { 'www-authenticate': 'Bearer' })

export function openDoor({ store, alert }: Gateway, port: number): Door {
  // A browser keeps one jar for all the ports of a host.
  const cookieName = `latigo-${port}`
  const countFailure = perMinute(MOST_FAILURES, 'wrong tokens or links')
  let hasAlerted = false

  const cookiesIn = (headers: Headers) =>
    (headers.get('cookie') ?? '').split(/;\s*/).flatMap((pair) => {
      const [name, value] = pair.split('=')
      return name === cookieName && value ? value : []
    })

  function withCookie(headers: Headers, value: string, seconds: number): Response {
    const secure = headers.get('origin')?.startsWith('https:') ? '; Secure' : ''
    const cookie = `${cookieName}=${value}; Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Strict${secure}`
    return Response.json({}, { headers: { 'set-cookie': cookie } })
  }

  /** Only what has failed is counted, so a guesser cannot lock the owner out. */
  function fail(message: string): never {
    try {
      countFailure()
      hasAlerted = false
    } catch (error) {
      if (!hasAlerted) alert(`The API got more than ${MOST_FAILURES} wrong tokens or links in a minute.`)
      hasAlerted = true
      throw error
    }
    throw unknown(message)
  }

  function callerBy(kind: Kind, secret: string): Caller | undefined {
    const token = holderOf(store, kind, secret)
    const isValid = () => !!holderOf(store, kind, secret)
    return token && { who: { kind: 'client', name: token.name, scope: token.scope }, isValid }
  }

  return {
    identify(headers, { pathname, searchParams }) {
      if (searchParams.has('token') || searchParams.has('access_token'))
        throw unknown('A token is not taken in a URL, where logs keep it. Send it as "Authorization: Bearer TOKEN".')
      // Another scheme may be meant for a proxy. A header's bytes arrive as Latin-1.
      const sent = /^bearer +(.+)$/i.exec(headers.get('authorization') ?? '')?.[1]
      const bearer = sent && Buffer.from(sent, 'latin1').toString()
      if (bearer)
        return (
          callerBy('token', bearer) ??
          (pathname === '/api/health' ? callerBy('probe', bearer) : undefined) ??
          fail('That token is wrong, or has been revoked.')
        )
      const [caller] = cookiesIn(headers).flatMap((cookie) => callerBy('cookie', cookie) ?? [])
      if (caller) return caller
      throw unknown('Send "Authorization: Bearer TOKEN", or sign in with a link from: latigo gateway link')
    },
    signIn(headers, ticket) {
      const token =
        holderOf(store, 'ticket', ticket) ?? fail('That link is used or too old. For a new one: latigo gateway link')
      return store.atomically(() => {
        for (const spent of [ticket, ...cookiesIn(headers)]) dropPass(store, spent)
        return withCookie(headers, issuePass(store, 'cookie', token.name), LIFE_SECONDS.cookie)
      })
    },
    signOut(headers) {
      for (const cookie of cookiesIn(headers)) dropPass(store, cookie)
      return withCookie(headers, '', 0)
    },
  }
}
