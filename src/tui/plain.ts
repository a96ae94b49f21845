/** For screen readers: text is only ever added, the terminal itself edits the line, and questions are numbered lists. */
import { addAbortListener } from 'node:events'
import { setImmediate as nextPoll, setTimeout as sleep } from 'node:timers/promises'
import { isBlank } from '../core/text'
import { openTty } from '../host/tty'
import {
  type Display,
  type Field,
  type Host,
  type Menu,
  type Option,
  type Picked,
  problemWith,
  toggleFor,
} from './display'
import { editOutside } from './external-editor'
import { clipboardRequest, notification } from './notification'
import { unsent } from './remark'
import { type Drawing, type Line, linesOf, plainOf, span } from './text/line'

/** Lines that come this close together were pasted, and are one message. */
const BURST_MS = 20
/** How long the terminal gets to hand over a line that is not finished. */
const HANDOVER_MS = 50
const MOST_OPTIONS = 20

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

  async function fill(field: Field, signal?: AbortSignal): Promise<string | undefined> {
    const label = `${field.placeholder ?? 'Text'}${field.text ? ` [${field.text}]` : ''}: `
    for (;;) {
      const line = await read(label, signal, field.isSecret)
      if (line === undefined) return undefined
      const text = line.trim() || (field.text ?? '')
      const problem = problemWith(field, text)
      if (!problem) return text
      say(problem)
    }
  }

  /** Only a line of numbers answers. Any other is a search, or a message that the user was already typing. */
  async function pick<Value>(menu: Menu<Value>, signal?: AbortSignal): Promise<Option<Value>[] | undefined> {
    const usual = menu.summons ? undefined : (menu.selected ?? 0) + 1
    const how = `${menu.isMultiple ? 'Numbers' : 'A number'}${menu.search ? ', or words to search for' : ''}`
    for (let options = menu.options.slice(0, menu.search ? MOST_OPTIONS : undefined); ; ) {
      for (const [at, { label, detail, field }] of options.entries())
        say(`${at + 1}. ${[label, field?.text, detail && `(${detail})`].filter(Boolean).join(' ')}`)
      const line = await read(`${how}${usual ? ` [${usual}]` : ''}, or Ctrl+C to ${menu.onCancel ?? 'close'}: `, signal)
      if (line === undefined) return undefined
      const words = (line.trim() || `${usual ?? ''}`).split(/[\s,]+/)
      const picked = words.flatMap((word) => (/^\d+$/.test(word) && options[Number(word) - 1]) || [])
      if (picked.length === words.length && (menu.isMultiple || picked.length === 1)) return picked
      if (menu.search) options = (await menu.search(line)).slice(0, MOST_OPTIONS)
      else if (menu.summons && /\D\s+\S|^\d+\s+\D/.test(line)) send(line)
    }
  }

  async function ask<Value>(menu: Menu<Value>, signal?: AbortSignal): Promise<Picked<Value> | undefined> {
    if (menu.summons) tty.write(notification(menu.summons, host.preferences().notifications, host.env))
    if (menu.summons) await finishMessage(signal)
    if (signal?.aborted) return undefined
    say(`\n${menu.title}`)
    if (menu.body) print(menu.body)
    const picked = await pick(menu, signal)
    const [option] = picked ?? []
    if (!picked || !option) return undefined
    if (option.preview) print(option.preview)
    const { field } = picked.find(({ field }) => field) ?? {}
    const text = field ? await fill(field, signal) : ''
    if (text === undefined) return undefined
    const toggle = toggleFor(menu, option)
    const reply = toggle ? await read(`${toggle.label}? [${toggle.isOn ? 'yes' : 'no'}]: `, signal) : ''
    if (reply === undefined) return undefined
    const isOn = isBlank(reply) ? !!toggle?.isOn : /^\s*y/i.test(reply)
    return {
      value: option.value,
      values: picked.map(({ value }) => value),
      text,
      isOn,
    }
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
    refill: (message) => print(unsent(typeof message === 'string' ? message : message.text)),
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
