// What the three fakes share. A breach of a service's limits fails the test when it ends.
import { afterThisTest } from '../../../support/setup'

export type Posted = {
  id: string
  chat: string
  thread?: string
  /** As a reader sees it. */
  text: string
  /** As it came over the wire. */
  body: any
  buttons: { label: string; value: string }[]
  edits: number
  file?: { name: string; bytes: Uint8Array }
}

export type Said = {
  text: string
  from?: 'owner' | 'stranger' | 'bot' | 'self'
  inGroup?: boolean
  inThread?: boolean
  mention?: boolean
  answersBot?: boolean
  /** `url` stands in for the service's own. */
  file?: { name: string; bytes: Uint8Array; url?: string }
}

/** What the next writes meet. `lost` is taken, and its answer never arrives. */
type Trouble = 'busy' | 'forbidden' | 'down' | 'unparsable' | 'lost'

export const WAIT_SECONDS = 2
/** Each service lets a short burst pass. */
const BURST = 3

export function ledger(service: string) {
  const breaches: string[] = []
  const buckets = new Map<string, number>()
  const files = new Map<string, Uint8Array>()
  const troubles: Trouble[] = []
  let quietUntil = 0
  afterThisTest(() => {
    if (breaches.length > 0) throw new Error(`The fake ${service} objects:\n- ${breaches.join('\n- ')}`)
  })
  function demand(isKept: unknown, breach: string) {
    if (!isKept) breaches.push(breach)
  }
  return {
    breaches,
    posted: [] as Posted[],
    /** What those who pressed a button were told. */
    told: [] as string[],
    downloads: [] as string[],
    files,
    troubles,
    demand,
    spend(bucket: string, gapMs: number, burst = BURST) {
      const full = Math.max(buckets.get(bucket) ?? 0, Date.now()) + gapMs
      buckets.set(bucket, full)
      demand(full - Date.now() <= burst * gapMs, `${bucket} is written to more than once in ${gapMs} ms`)
    },
    nextTrouble() {
      demand(Date.now() >= quietUntil, 'a write came before the wait of a 429 was over')
      const trouble = troubles.shift()
      if (trouble === 'busy') quietUntil = Date.now() + WAIT_SECONDS * 1000 - 50
      return trouble
    },
  }
}

export function listen(answer: (request: Request, server: any) => any, websocket: any = { message() {} }) {
  function fetch(request: Request, bun: any) {
    const { pathname, searchParams } = new URL(request.url)
    return pathname === '/moved' ? Response.redirect(searchParams.get('to')!) : answer(request, bun)
  }
  const server = Bun.serve({ hostname: '127.0.0.1', port: 0, idleTimeout: 0, fetch, websocket })
  afterThisTest(() => void server.stop(true))
  return {
    url: `http://127.0.0.1:${server.port}`,
    socketUrl: `ws://127.0.0.1:${server.port}`,
    stop: () => server.stop(true),
  }
}

export const withoutEntities = (text: string) =>
  text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&quot;', '"').replaceAll('&amp;', '&')

export const HAS_BARE_MARKUP = /[<>]|&(?!(lt|gt|amp|quot);)/
