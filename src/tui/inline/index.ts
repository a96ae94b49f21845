/** The usual display: the conversation goes to the scrollback, and a small live area under it is redrawn. */
import { addAbortListener } from 'node:events'
import { variable } from '../../core/env'
import { messageOf } from '../../core/errors'
import { openTty } from '../../host/tty'
import type { Display, Host, Menu, Picked } from '../display'
import { editOutside } from '../external-editor'
import { createDecoder } from '../input/decode'
import type { Key } from '../input/key'
import type { Keymap } from '../input/keymap'
import { clipboardRequest, notification } from '../notification'
import { remark } from '../remark'
import { cut } from '../text/layout'
import { BLANK, type Drawing, type Line, span } from '../text/line'
import { themeNamed } from '../text/theme'
import { createDialogs } from './dialogs'
import { menuWidget } from './menu'
import { pagerWidget } from './pager'
import { createPrompt } from './prompt'
import { ASK_FOR_CURSOR, MODES_OFF, MODES_ON, openScreen } from './screen'

const FRAME_MS = 25
const CURSOR_REPORT_MS = 200
/** Without focus reports, someone who pressed a key this lately is taken to be watching. */
const WATCHING_MS = 5000

export function openInline(host: Host, keymap: Keymap): Display {
  const { env } = host
  const endings = { onInterrupt: () => host.exit(130), onEnd: () => host.exit(129) }
  const tty = (host.openTty ?? openTty)({ onText: createDecoder(onKeys), onResize, ...endings }, MODES_OFF)
  // COLORFGBG ends with the background's number, where a terminal sets it.
  const ownTheme = /;(7|15)$/.test(env.COLORFGBG ?? '') ? 'light' : 'dark'
  const screen = openScreen(tty, () => themeNamed(host.preferences().theme ?? ownTheme, !variable(env, 'NO_COLOR')))
  const dialogs = createDialogs(redraw)
  const prompt = createPrompt(host, { print, redraw, edit, keyFor: keymap.keyFor })
  const unprinted: Drawing[] = []
  let [hasTerminal, isClosing] = [false, false]
  let hasFocus: boolean | undefined
  let [paintedAt, pressedAt] = [-Infinity, -Infinity]
  let nextFrame: Timer | undefined
  let awaitedCursor: Timer | undefined

  function finishedLines(width: number): Line[] {
    return unprinted.splice(0).flatMap((drawing) => {
      try {
        return drawing(width)
      } catch (error) {
        return remark(`This could not be shown, but the session's log has it: ${messageOf(error)}`, 'error')(width)
      }
    })
  }

  function liveLines(width: number, height: number): Line[] {
    const dialog = dialogs.front()
    const isTyping = prompt.composer.isInUse()
    // A search has no draft to stand for it in one row.
    const showsPrompt = !dialog || (isTyping && (dialogs.isWaiting() || prompt.composer.isEmpty()))
    const input = showsPrompt ? prompt.draw(width, dialog ? 4 : Math.max(height - 2, 1)) : []
    const draft = !showsPrompt && isTyping ? [cut([span(`Unsent: ${prompt.composer.peek().shown}`, 'dim')], width)] : []
    const under = [...draft, ...(dialog && showsPrompt ? [BLANK] : []), ...input]
    const bottom = [BLANK, ...(dialog?.draw(width, height - under.length - 1, dialogs.isWaiting()) ?? []), ...under]
    return [...(host.chat()?.activity(width, height - bottom.length, !!dialog) ?? []), ...bottom]
  }

  function paint(): void {
    clearTimeout(nextFrame)
    nextFrame = undefined
    if (!hasTerminal || awaitedCursor) return
    const { width, height } = screen.room()
    const dialog = dialogs.front()
    if (dialog?.isFullScreen) screen.page(dialog.draw(width, height))
    else screen.frame(finishedLines(width), liveLines(width, height))
    paintedAt = performance.now()
  }

  function redraw(): void {
    nextFrame ??= setTimeout(paint, Math.max(paintedAt + FRAME_MS - performance.now(), 0))
  }

  function print(drawing: Drawing): void {
    unprinted.push(drawing)
    redraw()
  }

  function onResize(): void {
    screen.forget()
    if (hasTerminal && screen.hasLostCursor()) {
      clearTimeout(awaitedCursor)
      awaitedCursor = setTimeout(onKeys, CURSOR_REPORT_MS, [{ name: 'cursor' }])
      tty.write(ASK_FOR_CURSOR)
    }
    redraw()
  }

  function press(pressed: Key): void {
    // An earlier key of the same read has given the terminal away.
    if (!hasTerminal) return
    pressedAt = performance.now()
    const dialog = dialogs.takerOf(pressed)
    const action = keymap.resolve(pressed.name, (dialog ?? prompt).contexts())
    if (action === 'chord') return
    const key = { ...pressed, action }
    if (action === 'app:suspend') void away(tty.suspend)
    else if (action === 'app:redraw') screen.forget()
    else if (dialog?.press(key)) return
    else if (dialog && (action === 'app:toggleTranscript' || action === 'task:list')) host.chat()?.act(action)
    else if (!dialog || (dialogs.isUnasked() && /^(enter|backspace)$/.test(key.name))) type(key, !!dialog)
  }

  /** What a question has no use for was meant for the prompt. */
  function type(key: Key, isSecondHand: boolean): void {
    const action = isSecondHand ? keymap.resolve(key.name, prompt.contexts()) : key.action
    const wasInUse = prompt.composer.isInUse()
    prompt.press({ ...key, action: action === 'chord' ? undefined : action })
    if (isSecondHand || wasInUse || prompt.composer.isInUse()) dialogs.noteTyping()
  }

  function onKeys(keys: Key[]): void {
    for (const key of keys) {
      if (key.name === 'focus' || key.name === 'blur') hasFocus = key.name === 'focus'
      else if (key.name !== 'cursor') press(key)
      else {
        clearTimeout(awaitedCursor)
        awaitedCursor = undefined
        if (key.column !== undefined) screen.foundCursor(key.column)
      }
    }
    paint()
  }

  function take(): void {
    tty.setRaw(true)
    tty.write(MODES_ON)
    hasTerminal = true
    screen.forget()
    redraw()
  }

  function release(): void {
    screen.frame(finishedLines(screen.room().width), [])
    if (!hasTerminal) return
    hasTerminal = false
    tty.write(MODES_OFF)
    tty.setRaw(false)
  }

  async function away<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    release()
    try {
      return await work()
    } finally {
      if (!isClosing) take()
      // Keys may be waiting that were pressed with no question in sight.
      dialogs.noteTyping()
    }
  }

  function edit(text: string): Promise<string> {
    return away(() => editOutside(text, tty, host.childEnv()))
  }

  function notify(message: string): void {
    if (!hasFocus) tty.write(notification(message, host.preferences().notifications, env))
  }

  async function choose<Value>(menu: Menu<Value>, signal?: AbortSignal): Promise<Picked<Value> | undefined> {
    const { promise, resolve } = Promise.withResolvers<Picked<Value> | undefined>()
    const finish = (picked?: Picked<Value>) => {
      close()
      resolve(picked)
    }
    const hasDraft = prompt.composer.isInUse
    const pass = (key: Key) => type(key, true)
    const close = dialogs.open(menuWidget(menu, { keymap, hasDraft, pass, redraw, finish }), !!menu.summons)
    using _listener = signal && addAbortListener(signal, () => finish())
    if (menu.summons) notify(menu.summons)
    return await promise
  }

  take()
  return {
    hasLiveRows: true,
    print,
    redraw,
    edit,
    choose,
    keyFor: keymap.keyFor,
    page: (drawing) =>
      new Promise((resolve) => {
        const close = dialogs.open(
          pagerWidget(drawing, dialogs.isAwaited, () => resolve(close())),
          false,
        )
      }),
    refill(draft) {
      prompt.composer.restore(draft)
      redraw()
    },
    signal: (sequence) => tty.write(sequence),
    finished(message) {
      if (hasFocus === false || performance.now() - pressedAt > WATCHING_MS) notify(message)
    },
    copy: (text) => tty.write(clipboardRequest(text)),
    unsent: prompt.composer.unsent,
    async close() {
      isClosing = true
      await tty.recall()
      release()
      return tty.close()
    },
  }
}
