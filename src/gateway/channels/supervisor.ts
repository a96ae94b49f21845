/** Keeps one account connected. An adapter that fails or falls silent is thrown away, and another is built. */

import { closeSync, mkdirSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { type Channel, type ChannelHost, sendFailure } from '../../core/channel'
import { messageOf, UserError } from '../../core/errors'
import { oneLine } from '../../core/text'
import { unlessAborted } from '../../host/abort'
import { userHome } from '../../host/app'
import { digest } from '../../host/digest'
import { tryLock } from '../../host/lock'
import type { Gateway, Health } from '../ports'
import { secretsMask } from '../secrets'
import { adapterFor } from './adapters'
import { type AccountSettings, credentialsIn } from './settings'

const FIRST_WAIT_MS = 1000
const LONGEST_WAIT_MS = 300_000
/** A connection that has held for this long ends an outage. */
const STEADY_MS = 60_000
const STOP_MS = 3000

export interface Supervisor {
  /** Undefined while it is down. */
  current(): Channel | undefined
  /** Waits for a connection that is being made, and rejects if there is none or if it is lost meanwhile. */
  use<Result>(work: (channel: Channel) => Promise<Result>): Promise<Result>
  /** Libraries quote addresses in their errors, and an address can hold the token. */
  masked(text: string): string
  tick(): void
  health(): Health
  stop(): Promise<void>
}

interface Connection {
  opening: Promise<Channel>
  channel?: Channel
  started: number
  lastBeat: number
  lost: AbortController
  locks: DisposableStack
}

/** Two pollers on one token take each other's messages. The locks are the user's, whatever `LATIGO_HOME` is. */
function lockTokens({ env }: Gateway, { options }: AccountSettings, locks: DisposableStack): void {
  const folder = join(userHome(env), '.cache/latigo/bots')
  for (const [token, option] of new Map(credentialsIn(options, /token$/i))) {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    if (!tryLock(locks.adopt(openSync(join(folder, digest(token)), 'a', 0o600), closeSync)))
      throw new UserError(`Its ${option} is in use by another account or another gateway.`)
  }
}

export function supervise(
  gateway: Gateway,
  settings: AccountSettings,
  listener: Pick<ChannelHost, 'receive' | 'press'>,
): Supervisor {
  const { name, service, options, groups, silenceSeconds } = settings
  const mask = secretsMask(gateway, credentialsIn(options))
  const worded = (error: unknown) => oneLine(mask.value(messageOf(error)), 300)
  let connection: Connection | undefined
  let isStopped = false
  let [failures, nextTry, problem] = [0, 0, 'It has not started yet.']

  async function discard({ opening, lost, locks }: Connection): Promise<void> {
    connection = undefined
    lost.abort(new Error('the connection was lost'))
    // One that is still opening is stopped whenever it gets there.
    const stopped = opening.then((channel) => channel.stop())
    await Promise.allSettled([unlessAborted(stopped, AbortSignal.timeout(STOP_MS))])
    locks.dispose()
  }

  function fail(failed: Connection, error: unknown): void {
    if (failed !== connection) return
    if (failed.channel && failed.lastBeat - failed.started > STEADY_MS) failures = 0
    problem = worded(error)
    const tell = failures === 0 ? gateway.alert : gateway.warn
    const waitMs = Math.min(FIRST_WAIT_MS * 2 ** failures++, LONGEST_WAIT_MS)
    // Not before the old one has let go of its token.
    nextTry = Date.now() + STOP_MS + waitMs
    void discard(failed).then(() => {
      nextTry = Math.min(nextTry, Date.now() + waitMs)
    })
    void gateway.guard(() => tell(`The channel ${name} is down, and will be rebuilt: ${problem}`))
  }

  function connect(): void {
    const locks = new DisposableStack()
    async function open(): Promise<Channel> {
      lockTokens(gateway, settings, locks)
      const adapter = await adapterFor(gateway, service)
      const beat = () => {
        fresh.lastBeat = Date.now()
      }
      fresh.channel = await adapter({
        ...listener,
        options,
        groups,
        beat,
        fail: (error) => fail(fresh, error),
        warn: (text) => void gateway.guard(() => gateway.alert(`The channel ${name}: ${worded(text)}`)),
      })
      beat()
      if (fresh === connection) gateway.say(`The channel ${name} is connected.`)
      return fresh.channel
    }
    const now = Date.now()
    const fresh: Connection = { opening: open(), started: now, lastBeat: now, lost: new AbortController(), locks }
    connection = fresh
    fresh.opening.catch((error) => fail(fresh, error))
  }

  return {
    current: () => connection?.channel,
    masked: mask.value,
    async use(work) {
      if (!connection)
        throw sendFailure(`the channel is down: ${problem}`, {
          retryAfterMs: Math.max(nextTry - Date.now(), FIRST_WAIT_MS),
        })
      const { opening, lost } = connection
      // However the adapter's start has failed, that says nothing against the letter.
      const opened = opening.catch(() => Promise.reject(new Error('the channel is down')))
      try {
        return await unlessAborted(opened.then(work), lost.signal)
      } catch (error) {
        const { isPermanent, retryAfterMs } = Object(error)
        throw sendFailure(worded(error), { isPermanent, retryAfterMs })
      }
    },
    tick() {
      if (!connection && !isStopped && Date.now() >= nextTry) connect()
      else if (connection && Date.now() - connection.lastBeat > silenceSeconds * 1000)
        fail(connection, `Nothing has come from ${service} for ${silenceSeconds} s.`)
    },
    health() {
      const part = `channel ${name}`
      if (!connection?.channel) return { part, isWell: false, detail: failures > 0 ? `down: ${problem}` : 'connecting' }
      const age = Math.round((Date.now() - connection.lastBeat) / 1000)
      return { part, isWell: age <= silenceSeconds, detail: `${service}, last heard ${age} s ago` }
    },
    async stop() {
      isStopped = true
      if (connection) await discard(connection)
    },
  }
}
