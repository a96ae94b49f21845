/** The way to the board: opened when there is one, and read whole at most once for each change. */
import type { Board } from '../../core/board'
import type { Env } from '../../core/env'
import { boardExists } from '../../host/board-place'
import { loadBoard } from '../../runtime'
import { type Overview, overviewOf } from './overview'

export interface Link {
  /** Undefined until someone else has made one. */
  board(): Promise<Board | undefined>
  overview(): Promise<Overview>
  outdate(): void
  close(): Promise<void>
}

export function linkTo(env: Env): Link {
  let opening: Promise<Board> | undefined
  let reading: Promise<Overview> | undefined

  async function open(): Promise<Board> {
    try {
      return await (await loadBoard()).openBoard(env)
    } catch (error) {
      opening = undefined
      throw error
    }
  }

  async function board(): Promise<Board | undefined> {
    if (boardExists(env)) opening ??= open()
    return opening
  }

  async function read(): Promise<Overview> {
    try {
      return overviewOf((await (await board())?.list()) ?? [])
    } catch (error) {
      reading = undefined
      throw error
    }
  }

  return {
    board,
    overview: () => (reading ??= read()),
    outdate() {
      reading = undefined
    },
    close: async () => (await opening?.catch(() => undefined))?.close(),
  }
}
