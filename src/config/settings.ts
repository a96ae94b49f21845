import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Env } from '../core/env'
import { UserError } from '../core/errors'
import { latigoHome } from '../host/app'
import { readUserFile } from './user-file'

export interface Settings {
  model?: string
  autoBackgroundSeconds?: number
}

const KEYS: Record<keyof Settings, { expected: string; accepts(value: unknown): boolean }> = {
  model: { expected: 'a model name', accepts: (value) => typeof value === 'string' },
  autoBackgroundSeconds: {
    expected: 'a number of seconds',
    accepts: (value) => typeof value === 'number' && value >= 0,
  },
}

/** Ignoring one of these would let the agent do what the user has forbidden. */
const RESTRICTING = ['permissions', 'sandbox', 'hooks']

/** The user's `settings.json`, then `--settings`, which is a file or the JSON itself. */
export async function loadSettings(
  env: Env,
  flag: string | undefined,
  warn: (message: string) => void,
): Promise<Settings> {
  const fromFile = (path: string) => ({ source: path, text: readUserFile(path, 'the settings file') })
  const userFile = join(latigoHome(env), 'settings.json')
  const layers = existsSync(userFile) ? [fromFile(userFile)] : []
  if (flag !== undefined)
    layers.push(flag.trimStart().startsWith('{') ? { source: '--settings', text: flag } : fromFile(flag))

  const settings: Record<string, unknown> = {}
  for (const { source, text } of layers) {
    const { parseJsonObject } = await import('./jsonc')
    for (const [key, value] of Object.entries(parseJsonObject(text, source))) {
      const known = Object.hasOwn(KEYS, key) ? KEYS[key as keyof Settings] : undefined
      if (RESTRICTING.includes(key))
        throw new UserError(`${source}: Latigo cannot enforce "${key}", and will not run as if it did.`)
      if (known?.accepts(value)) settings[key] = value
      else
        warn(
          `${source}: "${key}" ${known ? `must be ${known.expected}` : 'is not a setting of Latigo'}, and was ignored.`,
        )
    }
  }
  return settings
}
