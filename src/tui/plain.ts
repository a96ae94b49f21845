/** For screen readers: text is only ever added, the terminal itself edits the line, and questions are numbered lists. */
import { addAbortListener } from 'node:events'
import { setImmediate as nextPoll, setTimeout as sleep } from 'node:timers/promises'
import { isBlank } from '../core/text'
import { openTty } from '../host/tty'
import { type Display, fullText, type Host, type Menu, type Picked } from './display'
import { editOutside } from './external-editor'
import { clipboardRequest, notification } from './notification'
import { askInLines } from './plain-menu'
import { unsent } from './remark'
import { type Drawing, type Line, linesOf, plainOf, span } from './text/line'

/** Lines that come this close together were pasted, and are one message. */
const BURST_MS = 20
/** How long the terminal gets to hand over a line that is not finished. */
const HANDOVER_MS = 50

export function openPlain(host: Host): Display {
  const tty = (host.openTty ?? openTty)({ onText, onResize() {}, onInterrupt, onEnd: () => host.exit() })
  let typed = ''
  let timer: Timer | undefined
  let isPrompting = false
  let isRaw = false
  let answer: ((line: string | undefined) => void) | undefined
  let turnOfQuestions: Promise<unknown> = Promise.resolve()

  function write(lines: readonly Line[]): void {
    if (lines.length === 0) return
    tty.write(`${isPrompting ? '\n' : ''}${lines.map((line) => `${plainOf(line)}\n`).join('')}`)
    isPrompting = false
    redraw()
  }
  const say = (text: string) => write(linesOf(text))
  const print = (drawing: Drawing) => write(drawing(tty.size().columns))

  function showPrompt(label: string): void {
    tty.write(`${isPrompting ? '\n' : ''}${span(label).text}`)
    isPrompting = true
  }

  const redraw = () =>
    void setImmediate(() => !isPrompting && !answer && host.chat()?.isBusy() === false && showPrompt('> '))

  function onText(text: string): void {
    clearTimeout(timer)
    if (isRaw) for (const char of text.replaceAll('\r\n', '\r')) onRawKey(char)
    else typed += text
    if (typed.endsWith('\n')) timer = setTimeout(onLine, BURST_MS)
  }

  /** With the echo off, the terminal does no editing either. */
  function onRawKey(char: string): void {
    if (char === '\x03') onInterrupt()
    else if (char === '\r' || char === '\n') onLine()
    else if (char === '\x7f' || char === '\b') typed = typed.replace(/.$/u, '')
    else typed = char === '\x15' ? '' : typed + char
  }

  function setRaw(isOn: boolean): void {
    isRaw = isOn
    tty.setRaw(isOn)
  }

  function onLine(): void {
    const line = typed.replace(/[\r\n]+$/, '')
    typed = ''
    isPrompting = isRaw
    if (answer) answer(line)
    else send(line)
    redraw()
  }

  function send(line: string): void {
    // Several lines were pasted, and only a typed mark makes a shell command.
    if (!isBlank(line)) host.submit(/^!.*\n/.test(line) ? ` ${line}` : line)
  }

  function onInterrupt(): void {
    typed = ''
    if (answer) answer(undefined)
    else if (host.chat()?.isBusy()) host.chat()?.interrupt()
    else host.exit(130)
  }

  async function read(label: string, signal: AbortSignal | undefined, hides = false): Promise<string | undefined> {
    const { promise, resolve } = Promise.withResolvers<string | undefined>()
    using _listener = signal && addAbortListener(signal, () => resolve(undefined))
    answer = resolve
    if (hides) setRaw(true)
    showPrompt(label)
    const line = await promise
    if (hides) setRaw(false)
    answer = undefined
    redraw()
    return line
  }

  /** The terminal keeps a line to itself until Enter, except in raw mode. One that was begun earlier is no answer. */
  async function finishMessage(signal?: AbortSignal): Promise<void> {
    setRaw(true)
    await sleep(HANDOVER_MS)
    await nextPoll()
    setRaw(false)
    if (!typed) return
    say('\nA question is waiting. Finish your message first, or drop it with Ctrl+C.')
    const line = await read(`> ${typed}`, signal)
    if (line) send(line)
  }

  async function ask<Value>(menu: Menu<Value>, signal?: AbortSignal): Promise<Picked<Value> | undefined> {
    if (menu.summons) tty.write(notification(menu.summons, host.preferences().notifications, host.env))
    if (menu.summons) await finishMessage(signal)
    if (signal?.aborted) return undefined
    return askInLines(menu, { say, print, send, read: (label, hides) => read(label, signal, hides) })
  }

  return {
    hasLiveRows: false,
    print,
    redraw,
    choose(menu, signal) {
      const asked = turnOfQuestions.then(() => (signal?.aborted ? undefined : ask(menu, signal)))
      turnOfQuestions = asked.catch(() => {})
      return asked
    },
    page: async (drawing) => print(drawing),
    edit: (text) => editOutside(text, tty, host.childEnv()),
    refill: (message) => print(unsent(fullText(message))),
    signal: (sequence) => tty.write(sequence),
    finished: (message) => tty.write(notification(message, host.preferences().notifications, host.env)),
    copy: (text) => tty.write(clipboardRequest(text)),
    keyFor: (action) =>
      ({ 'chat:cancel': 'ctrl+c', 'app:suspend': 'ctrl+z', 'app:toggleTranscript': '/transcript' })[action as string] ??
      '(no key)',
    unsent: () => typed,
    async close() {
      await tty.recall()
      if (isPrompting) tty.write('\n')
      if (isRaw) setRaw(false)
      return tty.close()
    },
  }
}
