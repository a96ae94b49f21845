/** The one tap on a session's events, for the debug log and for traces. Neither is loaded unless it is asked for. */
import { isOn } from '../../core/env'
import { messageOf } from '../../core/errors'
import { type Emit, type Event, warning } from '../../core/event'
import type { SessionOptions } from '../options'
import type { Session } from '../session'
import type { Observed, Observer } from './ports'

export type Observe = (observed: Observed) => Promise<void>
type Open = (options: SessionOptions, emit: Emit, observe: Observe) => Promise<Session>

/** `open` calls `observe` as soon as the keys are known. Events wait for that, so that they can be masked. */
export async function withObservers(options: SessionOptions, surface: Emit, open: Open): Promise<Session> {
  const observers = new Set<Observer>()
  let early: Event[] | undefined = []
  const emit: Emit = (event) => {
    if (early) early.push(event)
    else tell((observer) => observer.hear(event))
    surface(event)
  }
  const warn = (message: string) => emit({ kind: 'warning', message, isAside: true })

  function tell(news: (observer: Observer) => void): void {
    for (const observer of observers) {
      try {
        news(observer)
      } catch (error) {
        observers.delete(observer)
        observer.close()
        warn(`${observer.name} has stopped, and the session goes on: ${messageOf(error)}`)
      }
    }
  }

  function catchUp(): void {
    const events = early ?? []
    early = undefined
    for (const event of events) tell((observer) => observer.hear(event))
  }

  const debug = options.debug && (await import('./debug')).openDebugLog(options, options.debug, warn)
  if (debug) observers.add(debug)

  async function observe(observed: Observed): Promise<void> {
    debug?.learn(observed)
    if (isOn(observed.env, 'CLAUDE_CODE_ENABLE_TELEMETRY') && !isOn(observed.env, 'OTEL_SDK_DISABLED')) {
      const telemetry = (await import('./telemetry')).openTelemetry(observed, options.env, warn)
      if (telemetry) observers.add(telemetry)
    }
    catchUp()
  }

  const session = await open(options, emit, observe).catch((error: unknown) => {
    catchUp()
    tell((observer) => observer.hear(warning(`The session could not be opened: ${messageOf(error)}`)))
    tell((observer) => observer.close())
    throw error
  })
  tell((observer) => observer.opened?.(session))
  if (observers.size === 0) return session

  const { end, close } = session
  session.end = async (reason) => {
    try {
      await end(reason)
    } finally {
      await Promise.all([...observers].map((observer) => observer.flush?.()))
    }
  }
  session.close = () => {
    try {
      return close()
    } finally {
      tell((observer) => observer.close())
      observers.clear()
    }
  }
  return session
}
