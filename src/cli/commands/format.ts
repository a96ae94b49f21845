/** How the subcommands print. What they show comes from files, servers and models, and must not drive the terminal. */
import { Option } from 'commander'
import { escaped, inert } from '../../core/inert'
import { localIso, oneLine } from '../../core/text'

export const jsonOption = (): Option => new Option('--json', 'print a JSON array')

export const jsonLine = (value: unknown): string => `${escaped(JSON.stringify(value))}\n`

export const inertLine = (text: string, limit = Infinity): string => inert(oneLine(text, limit))

/** To the minute, in the user's time zone. */
export function localTime(time: string | number): string {
  const date = new Date(time)
  return Number.isNaN(date.getTime()) ? 'unknown time' : localIso(date).slice(0, 16).replace('T', ' ')
}
