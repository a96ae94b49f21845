/** Policy from whoever starts Latigo. It binds as managed settings do, but can only take rights away. */
import { UserError } from '../../core/errors'
import { parseSettings, type Setting } from './parse'
import { KEYS, type Key, type KeyName } from './schema'
import type { Source } from './sources'

/** Each is a restriction alone, and would widen a list of the administrator's. */
const ALLOW_LISTS: KeyName[] = [
  'availableModels',
  'allowedMcpServers',
  'strictKnownMarketplaces',
  'allowedHttpHookUrls',
]

function restricts({ key, value }: Setting): boolean {
  const { untrusted, from }: Key = KEYS[key]
  if (from === 'managed') return value !== false
  return ALLOW_LISTS.includes(key) || untrusted === 'any' || !!untrusted?.includes(value)
}

/** `others` are the settings of every file. */
export function imposedSettings(
  source: Source,
  others: readonly Setting[],
  warn: (message: string) => void,
): Setting[] {
  const given = parseSettings(source.text ?? '', source, (problem) => {
    const cause = problem.replace(/(, and was ignored|; the rest of the file applies)\.$/, '.')
    throw new UserError(`${cause} It may be a restriction, so Latigo will not run without it. Mend it or leave it out.`)
  }).map((each): Setting => {
    // The administrator's hooks must go on running.
    return each.key === 'disableAllHooks' ? { ...each, key: 'allowManagedHooksOnly' } : each
  })
  const isAdministered = ({ key }: Setting) =>
    ALLOW_LISTS.includes(key) && others.some((each) => each.key === key && each.source.layer === 'managed')
  const kept = given.filter((each) => restricts(each) && !isAdministered(each))
  const dropped = new Set(given.filter((each) => !kept.includes(each)).map(({ key }) => key))
  if (dropped.size > 0) warn(`${source.file} can only restrict, so Latigo skipped its ${[...dropped].join(', ')}.`)
  return kept
}
