/** The prompt with its footer, and what keys do when no dialog takes them. */
import { readFileSync, statSync } from 'node:fs'
import { messageOf } from '../../core/errors'
import { count } from '../../core/text'
import { userHome } from '../../host/app'
import { locate } from '../../host/paths'
import { loadSessions } from '../../runtime'
import { type Composer, createComposer } from '../composer'
import type { Display, Host } from '../display'
import type { Key } from '../input/key'
import type { Action } from '../input/keymap'
import { remark } from '../remark'
import { type Line, span } from '../text/line'
import type { Widget } from './widget'

const HISTORY_LENGTH = 1000
const LARGEST_IMAGE = 100_000_000
const MENU_ROWS = 8
const SECOND_PRESS_MS = 1200

export interface Prompt extends Widget {
  composer: Composer
}

export function createPrompt(host: Host, display: Pick<Display, 'print' | 'redraw' | 'edit' | 'keyFor'>): Prompt {
  const warn = (message: string) => display.print(remark(message, 'warning'))
  const composer = createComposer({
    isVim: () => host.preferences().isVim,
    commands: () => host.chat()?.commands() ?? [],
    history: async () => (await loadSessions()).promptHistory(host, HISTORY_LENGTH).map(({ text }) => text),
    files: async () => (await import('../../host/project-files')).projectFiles(host.folder(), host.childEnv()),
    readImage(name) {
      try {
        const path = locate(name, { cwd: host.folder(), home: userHome(host.env) })
        const stats = statSync(path)
        return stats.isFile() && stats.size <= LARGEST_IMAGE ? readFileSync(path) : undefined
      } catch {
        // Then the paste is just text.
        return undefined
      }
    },
    redraw: display.redraw,
    warn,
  })
  /** The first of two presses, and what the second would do. */
  let begun: { action: Action; hint: string; timer: Timer } | undefined

  function forgetFirstPress(): void {
    clearTimeout(begun?.timer)
    begun = undefined
    display.redraw()
  }

  async function pasteImage(): Promise<void> {
    const image = await (await import('../../host/clipboard')).copiedImage(host.childEnv())
    if (image) composer.attach(image)
    else
      warn(
        'No image could be read from the clipboard. On Linux that takes wl-paste or xclip. You can also drop a file here.',
      )
  }

  const inBackground = (work: Promise<unknown>) =>
    void work.catch((error) => warn(messageOf(error))).then(display.redraw)

  function act(action: Action, isSecondPress: boolean): boolean {
    const chat = host.chat()
    const twice = (deed: string, run: () => void) => {
      if (isSecondPress) return run()
      const hint = `${display.keyFor(action)} again to ${deed}`
      begun = { action, hint, timer: setTimeout(forgetFirstPress, SECOND_PRESS_MS) }
    }
    const stops = action === 'app:interrupt' || action === 'chat:cancel'
    const tasks = chat?.taskCount() ?? 0
    const ending = tasks > 0 ? `exit, and stop ${count(tasks, 'background task')}` : 'exit'
    const exit = host.detaches ? 'detach' : ending
    if (stops && chat?.isBusy()) chat.interrupt()
    else if (action === 'chat:cancel' && composer.isEmpty()) twice('go back', () => chat?.act('rewind'))
    else if (action === 'chat:cancel') twice('clear', composer.clear)
    else if (action === 'app:interrupt' && !composer.isEmpty()) composer.clear()
    else if (action === 'app:interrupt' || (action === 'app:exit' && (chat?.isBusy() || tasks > 0)))
      twice(exit, host.exit)
    else if (action === 'app:exit') host.exit()
    else if (action === 'chat:imagePaste') inBackground(pasteImage())
    else if (action === 'chat:externalEditor') inBackground(display.edit(composer.peek().text).then(composer.replace))
    else return chat?.act(action) ?? false
    return true
  }

  function press(key: Key): boolean {
    const isSecondPress = !!begun && begun.action === key.action
    forgetFirstPress()
    if (key.action === 'history:previous' && composer.isEmpty() && host.chat()?.act('unqueue')) return true
    if (key.action === 'task:background' && host.chat()?.act(key.action)) return true
    // With no draft, there is nothing to leave vim's insert mode for.
    if (key.action === 'chat:cancel' && !composer.isInUse() && host.chat()?.isBusy()) return act(key.action, false)
    // A bound letter is not also typed.
    if (key.action?.startsWith('command:')) return act(key.action, false)
    const result = composer.press(key)
    if (result !== 'submit') return result || (!!key.action && act(key.action, isSecondPress))
    host.submit(composer.take())
    return true
  }

  function draw(width: number, height: number): Line[] {
    const menu = composer.drawMenu(width, Math.max(Math.min(MENU_ROWS, height - 4), 1))
    const hint = begun && [[span(begun.hint, 'warning')]]
    const under = menu.length > 0 ? menu : (hint ?? host.chat()?.footer(width) ?? [])
    const mode = composer.vimMode()
    const label = mode ? `── ${mode} ` : ''
    const rule = [span(label.padEnd(width, '─').slice(0, width), 'dim')]
    return [...composer.draw(width, Math.max(height - under.length - 1, 1)), rule, ...under]
  }

  return { composer, press, draw, contexts: () => [...composer.contexts(), 'Task'] }
}
