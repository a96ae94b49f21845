/** The socket for events. It comes back by itself, and asks for what it missed. */
import type { Frame } from '../../../http/shapes'
import { isSignedOut, request, url } from './request'

export type Standing = 'connecting' | 'connected' | 'reconnecting' | 'signed out'

export interface Connection {
  /** Returns what ends it. */
  listen(listener: (frame: Frame) => void): () => void
  retry(): void
}

const LONGEST_WAIT_MS = 10_000

export function connect(report: (standing: Standing) => void): Connection {
  const listeners = new Set<(frame: Frame) => void>()
  let socket: WebSocket | undefined
  let place: { run: string; after: number } | undefined
  let failures = 0
  let timer: number | undefined

  function receive(frame: Frame): void {
    if (frame.type === 'hello') {
      place = { run: frame.run, after: frame.seq }
      failures = 0
      report('connected')
    } else if (place) place.after = frame.seq
    for (const listener of listeners) listener(frame)
  }

  /** A browser does not say why a socket was refused, so an ordinary request finds out. */
  async function recover(lost: WebSocket): Promise<void> {
    report('reconnecting')
    const isRefused = await request('GET', '/api/me').then(() => false, isSignedOut)
    if (socket !== lost) return
    if (isRefused) {
      socket = undefined
      report('signed out')
    } else timer = window.setTimeout(open, Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS))
  }

  function open(): void {
    clearTimeout(timer)
    socket?.close()
    const query = place ? url`?run=${place.run}&after=${place.after}` : ''
    const opened = new WebSocket(`${location.origin.replace(/^http/, 'ws')}/api/events${query}`)
    opened.onmessage = ({ data }) => socket === opened && receive(JSON.parse(data))
    opened.onclose = () => socket === opened && recover(opened)
    socket = opened
  }

  // After a phone has slept or changed networks, a socket can look open and be dead.
  const renew = () => socket && !document.hidden && open()
  for (const event of ['online', 'offline', 'visibilitychange']) addEventListener(event, renew)
  open()
  return {
    retry: open,
    listen(listener) {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
  }
}
