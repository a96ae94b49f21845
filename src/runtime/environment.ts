/** The `env` setting, laid over the environment. */
import type { Settings } from '../config/settings'
import type { Env } from '../core/env'

/** The variables of the `env` setting, each from the highest layer that has it. */
export const settingsEnv = (settings: Settings): Env =>
  Object.fromEntries(settings.all('env').map(({ name, value }) => [name, String(value)]))

/** The variables that Latigo goes by: those that it was started with, under those of the settings. */
export const variablesOf = (env: Env, settings: Settings): Env => ({ ...env, ...settingsEnv(settings) })

/** `fetch` takes its proxy from the process's own environment, so these hold for every session in it. */
export function applyProxySettings(settings: Settings): void {
  for (const { name = '', value } of settings.all('env')) {
    if (!/^(https?|all|no)_proxy$/i.test(name)) continue
    // Or the other spelling, inherited from the shell, could win.
    const inherited = [name.toLowerCase(), name.toUpperCase()].filter((spelling) => process.env[spelling])
    for (const spelling of [name, ...inherited]) process.env[spelling] = String(value)
  }
}
