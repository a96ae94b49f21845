/** A display that outlasts terminals. It keeps what was printed and what is asked, for whichever attaches next. */
import { addAbortListener } from 'node:events'
import { type Display, fullText, type Menu, type Picked } from '../display'
import type { Keymap } from '../input/keymap'
import { remark, unsent } from '../remark'
import type { Drawing, Line } from '../text/line'

const KEPT_DRAWINGS = 500

export interface Switchboard {
  display: Display
  /** Shows everything on `screen`, until `gone` aborts. */
  connect(screen: Display, gone: AbortSignal): void
}

interface Viewer {
  screen: Display
  gone: AbortSignal
}

export function createSwitchboard(keyFor: Keymap['keyFor']): Switchboard {
  const printed = new Set<Drawing>()
  const questions = new Set<(viewer: Viewer) => void>()
  let hasDropped = false
  let latest: Viewer | undefined
  const viewer = () => (latest?.gone.aborted ? undefined : latest)

  function print(drawing: Drawing): void {
    // A piece of a streamed reply can be drawn only once, and most such pieces finish no line.
    let lines: Line[] | undefined
    const kept: Drawing = (width) => {
      lines ??= drawing(width)
      if (lines.length === 0) printed.delete(kept)
      return lines
    }
    printed.add(kept)
    for (const oldest of printed) {
      // The call that a question is about is among them.
      if (printed.size <= KEPT_DRAWINGS || questions.size > 0) break
      hasDropped = printed.delete(oldest)
    }
    viewer()?.screen.print(kept)
  }

  /** What the user opened themselves ends when they leave. */
  async function whileWatched<Result>(use: (viewer: Viewer) => Promise<Result>, otherwise: Result): Promise<Result> {
    const current = viewer()
    if (!current) return otherwise
    const { promise, resolve, reject } = Promise.withResolvers<Result>()
    using _listener = addAbortListener(current.gone, () => resolve(otherwise))
    use(current).then(resolve, reject)
    return await promise
  }

  /** A terminal that goes away has not answered, so the question is put to the next. */
  async function hold<Value>(menu: Menu<Value>, signal: AbortSignal): Promise<Picked<Value> | undefined> {
    const { promise, resolve, reject } = Promise.withResolvers<Picked<Value> | undefined>()
    const put = ({ screen, gone }: Viewer) =>
      void screen.choose(menu, AbortSignal.any([signal, gone])).then((picked) => {
        if (picked || !gone.aborted) resolve(picked)
      }, reject)
    using _listener = addAbortListener(signal, () => resolve(undefined))
    questions.add(put)
    const current = viewer()
    if (current) put(current)
    return await promise.finally(() => questions.delete(put))
  }

  return {
    connect(screen, gone) {
      latest = { screen, gone }
      if (hasDropped) screen.print(remark('… /transcript shows what came before.'))
      for (const drawing of printed) screen.print(drawing)
      for (const put of questions) put(latest)
    },
    display: {
      // The next terminal may be a plain one.
      hasLiveRows: false,
      print,
      // Only the agent's questions come with a signal.
      choose: (menu, signal) =>
        signal ? hold(menu, signal) : whileWatched(({ screen, gone }) => screen.choose(menu, gone), undefined),
      page: (drawing) => whileWatched(({ screen }) => screen.page(drawing), undefined),
      edit: (text) => whileWatched(({ screen }) => screen.edit(text), text),
      refill: (message) => (viewer() ? viewer()?.screen.refill(message) : print(unsent(fullText(message)))),
      finished: (message) => viewer()?.screen.finished(message),
      signal: (sequence) => viewer()?.screen.signal(sequence),
      copy: (text) => viewer()?.screen.copy(text),
      keyFor: (action) => (viewer()?.screen.keyFor ?? keyFor)(action),
      redraw: () => viewer()?.screen.redraw(),
      unsent: () => viewer()?.screen.unsent() ?? '',
      close: async () => viewer()?.screen.close(),
    },
  }
}
