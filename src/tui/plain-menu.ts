/** A menu in plain mode: a numbered list, then a line for its field and one for its switch. */
import { isBlank } from '../core/text'
import { type Field, type Menu, type Option, type Picked, problemWith, toggleFor } from './display'
import type { Drawing } from './text/line'

const MOST_OPTIONS = 20

interface Lines {
  say(text: string): void
  print(drawing: Drawing): void
  /** Undefined if the question is closed first. */
  read(label: string, hides?: boolean): Promise<string | undefined>
  /** For a line that turns out to be a message. */
  send(line: string): void
}

async function fill(field: Field, { say, read }: Lines): Promise<string | undefined> {
  const label = `${field.placeholder ?? 'Text'}${field.text ? ` [${field.text}]` : ''}: `
  for (;;) {
    const line = await read(label, field.isSecret)
    if (line === undefined) return undefined
    const text = line.trim() || (field.text ?? '')
    const problem = problemWith(field, text)
    if (!problem) return text
    say(problem)
  }
}

/** Only a line of numbers answers. Any other is a search, or a message that the user was already typing. */
async function pick<Value>(menu: Menu<Value>, { say, read, send }: Lines): Promise<Option<Value>[] | undefined> {
  const usual = menu.summons ? undefined : (menu.selected ?? 0) + 1
  const how = `${menu.isMultiple ? 'Numbers' : 'A number'}${menu.search ? ', or words to search for' : ''}`
  for (let options = menu.options.slice(0, menu.search ? MOST_OPTIONS : undefined); ; ) {
    for (const [at, { label, detail, field }] of options.entries())
      say(`${at + 1}. ${[label, field?.text, detail && `(${detail})`].filter(Boolean).join(' ')}`)
    const line = await read(`${how}${usual ? ` [${usual}]` : ''}, or Ctrl+C to ${menu.onCancel ?? 'close'}: `)
    if (line === undefined) return undefined
    const words = (line.trim() || `${usual ?? ''}`).split(/[\s,]+/)
    const picked = words.flatMap((word) => (/^\d+$/.test(word) && options[Number(word) - 1]) || [])
    if (picked.length === words.length && (menu.isMultiple || picked.length === 1)) return picked
    if (menu.search) options = (await menu.search(line)).slice(0, MOST_OPTIONS)
    else if (menu.summons && /\D\s+\S|^\d+\s+\D/.test(line)) send(line)
  }
}

export async function askInLines<Value>(menu: Menu<Value>, lines: Lines): Promise<Picked<Value> | undefined> {
  const { say, print, read } = lines
  say(`\n${menu.title}`)
  if (menu.body) print(menu.body)
  const picked = await pick(menu, lines)
  const [option] = picked ?? []
  if (!picked || !option) return undefined
  if (option.preview) print(option.preview)
  const { field } = picked.find(({ field }) => field) ?? {}
  const text = field ? await fill(field, lines) : ''
  if (text === undefined) return undefined
  const toggle = toggleFor(menu, option)
  const reply = toggle ? await read(`${toggle.label}? [${toggle.isOn ? 'yes' : 'no'}]: `) : ''
  if (reply === undefined) return undefined
  const isOn = isBlank(reply) ? !!toggle?.isOn : /^\s*y/i.test(reply)
  return { value: option.value, values: picked.map(({ value }) => value), text, isOn }
}
