/** How the user wants the terminal. This is read before the prompt shows, so it loads little. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Keybinding } from '../config/keybindings'
import type { Settings } from '../config/settings'
import { peekSettings } from '../config/settings/peek'
import type { SettingsRequest } from '../config/settings/sources'
import { type Env, LONGEST_TIMER_MS } from '../core/env'
import { messageOf } from '../core/errors'
import { claudeHome, latigoHome } from '../host/app'

export type { Keybinding }

export interface Preferences {
  theme?: string
  isVim: boolean
  isPlain: boolean
  notifications: string
  statusLine?: { command: string; padding: number; refreshSeconds?: number }
}

export function preferencesOf(settings: Settings): Preferences {
  const theme = settings.get('theme')
  const isCommand = (settings.get('statusLine.type') ?? 'command') === 'command'
  const command = isCommand && settings.get('statusLine.command')
  const padding = Math.floor(settings.get('statusLine.padding') ?? 0)
  const interval = settings.get('statusLine.refreshInterval')
  // Each refresh starts a process.
  const refreshSeconds = interval && Math.min(Math.max(1, interval), Math.floor(LONGEST_TIMER_MS / 1000))
  return {
    ...(theme && { theme }),
    isVim: settings.get('editorMode') === 'vim',
    isPlain: settings.get('screenReader') ?? false,
    notifications: settings.get('preferredNotifChannel') ?? 'auto',
    ...(command && { statusLine: { command, padding, ...(refreshSeconds && { refreshSeconds }) } }),
  }
}

export const readPreferences = async (request: SettingsRequest): Promise<Preferences> =>
  preferencesOf((await peekSettings(request)).settings)

/** Claude Code's first, so that a later binding wins. */
export async function readKeybindings(env: Env, warn: (message: string) => void): Promise<Keybinding[]> {
  const homes = [...new Set([claudeHome(env), latigoHome(env)])]
  const files = homes.map((home) => join(home, 'keybindings.json')).filter((file) => existsSync(file))
  if (files.length === 0) return []
  const { loadKeybindings } = await import('../config/keybindings')
  return files.flatMap((file) => {
    try {
      return loadKeybindings(file, warn)
    } catch (error) {
      warn(`${messageOf(error)} Its keybindings were skipped.`)
      return []
    }
  })
}
