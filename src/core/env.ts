/** Reads environment variables. */
import { UserError } from './errors'

export type Env = Readonly<Record<string, string | undefined>>

/** A `CLAUDE_CODE_X` variable is also read as `LATIGO_X`, which wins. */
const spellings = (name: string): string[] => [name.replace(/^CLAUDE_CODE_/, 'LATIGO_'), name]

/** An empty variable counts as unset. Line ends that came along from a file are dropped. */
export const variable = (env: Env, name: string): string | undefined =>
  spellings(name)
    .map((spelling) => env[spelling]?.trim())
    .find(Boolean)

export const isOn = (env: Env, name: string): boolean => /^(1|true|yes|on)$/i.test(variable(env, name) ?? '')

/** Timers overflow past this, and fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1

export function wholeNumber(env: Env, name: string, least = 1): number | undefined {
  const value = variable(env, name)
  if (value === undefined) return undefined
  if (/^\d+$/.test(value) && Number(value) >= least) return Math.min(Number(value), LONGEST_TIMER_MS)
  const spelling = spellings(name).find((each) => env[each]?.trim())
  throw new UserError(`${spelling} must be a whole number of at least ${least}, but it is "${value}".`)
}
