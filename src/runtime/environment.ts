import type { Settings } from '../config/settings'
import type { Env } from '../core/env'

/** The variables of the `env` setting, each from the highest layer that has it. */
export const settingsEnv = (settings: Settings): Env =>
  Object.fromEntries(settings.all('env').map(({ name, value }) => [name, String(value)]))
