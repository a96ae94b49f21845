import { createContext } from 'preact'
import { useContext, useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { messageOf } from '../../../../core/errors'
import type { Frame } from '../../../http/shapes'
import type { Connection } from './connection'
import { request } from './request'

/** However fast news comes, one list is asked for no more often than this. */
const PAUSE_MS = 250

export const Frames = createContext<Connection['listen']>(() => () => {})

export function useFrames(listener: (frame: Frame) => void): void {
  const listen = useContext(Frames)
  const latest = useRef(listener)
  latest.current = listener
  useLayoutEffect(() => listen((frame) => latest.current(frame)), [listen])
}

export interface Loaded<Data> {
  data?: Data | undefined
  problem?: string
  reload(): void
  /** Holds until the next answer. */
  amend(change: (data: Data) => Data): void
}

export const changeOf = (list: string) => (frame: Frame) => frame.type === 'changed' && frame.list === list

/** What a path gives, kept fresh: it is asked for again after a reconnect, and after each frame that outdates it. */
export function useLoaded<Data>(path: string, isOutdatedBy?: (frame: Frame) => boolean): Loaded<Data> {
  const [state, setState] = useState<Pick<Loaded<Data>, 'data' | 'problem'>>({})
  const reload = useRef(() => {})
  useEffect(() => {
    let [isCurrent, isWanted, isLoading] = [true, false, false]
    async function load(): Promise<void> {
      isWanted = true
      if (isLoading) return
      for (isLoading = true; isWanted && isCurrent; await new Promise((done) => setTimeout(done, PAUSE_MS))) {
        isWanted = false
        await request<Data>('GET', path).then(
          (data) => isCurrent && setState({ data }),
          (error) => isCurrent && setState(({ data }) => ({ data, problem: messageOf(error) })),
        )
      }
      isLoading = false
    }
    reload.current = load
    void load()
    return () => {
      isCurrent = false
    }
  }, [path])
  useFrames((frame) => (frame.type === 'hello' || isOutdatedBy?.(frame)) && reload.current())
  return {
    ...state,
    reload: () => reload.current(),
    amend: (change) => setState(({ data }) => ({ data: data && change(data) })),
  }
}

export interface Action {
  isBusy: boolean
  problem: string | undefined
  /** A second call while one is under way does nothing. */
  run(work: () => Promise<unknown>): Promise<void>
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false, problem: undefined })
  const isRunning = useRef(false)
  return {
    ...state,
    async run(work) {
      if (isRunning.current) return
      isRunning.current = true
      setState({ isBusy: true, problem: undefined })
      const problem = await work().then(() => undefined, messageOf)
      isRunning.current = false
      setState({ isBusy: false, problem })
    },
  }
}
