/** Runs one of the session's commands that need not wait for the turn, with a menu for whatever it offers. */
import type { InstantCommand, Offer } from '../../core/command'
import { oneLine } from '../../core/text'
import { answer, userWords } from '../chat/notes'
import { childTranscript } from '../chat/transcript'
import type { Display } from '../display'
import { markdown } from '../markdown'
import { remark } from '../remark'
import { wrapText } from '../text/layout'
import { BLANK } from '../text/line'
import type { App } from './app'

async function pickFrom({ title, about, options }: Offer, display: Display): Promise<string | undefined> {
  const picked = await display.choose({
    title,
    body: about ? (width) => wrapText(about, width, ['dim']) : undefined,
    selected: Math.max(
      options.findIndex(({ isCurrent }) => isCurrent),
      0,
    ),
    options: options.map(({ label, detail, argument, isCurrent, asks }) => ({
      label: isCurrent ? `${label} ✓` : label,
      detail,
      value: argument,
      field: asks ? { placeholder: asks, isRequired: true } : undefined,
    })),
  })
  return picked && `${picked.value} ${picked.text}`.trim()
}

export async function runInstantly(command: InstantCommand, typed: string, app: App): Promise<void> {
  const { feed, display, viewing } = app
  let argument: string | undefined = typed
  for (let offer = await command.offer?.(argument); offer; offer = await command.offer?.(argument)) {
    argument = await pickFrom(offer, display)
    if (argument === undefined) return
  }
  const conversation = await command.conversation?.(argument)
  if (conversation) return display.page(childTranscript(conversation, viewing))
  const name = `/${command.names[0]}`
  const [whole, given] = [`${name} ${argument}`, argument]
  await app.beside(command.asksModel ? oneLine(whole, 30) : name, async (signal) => {
    try {
      const text = await command.answer(given, signal)
      feed.print(userWords(whole, viewing))
      feed.print(command.asksModel ? (width) => [BLANK, ...markdown(text)(width)] : answer(text))
    } catch (error) {
      feed.print(userWords(whole, viewing))
      if (!signal.aborted) throw error
      const rest = app.work() ? ` The turn goes on; ${display.keyFor('chat:cancel')} again interrupts it.` : ''
      feed.print(remark(`${name} was cancelled.${rest}`, 'warning'))
    }
  })
}
