/** The layers of settings as one frozen value, in which each item knows its file. */

import { statSync } from 'node:fs'
import { messageOf, UserError } from '../../core/errors'
import { withoutRepeats } from '../../core/event'
import { fileStamp } from '../../host/paths'
import { isTrusted, savedByUser } from '../trust'
import { readUserFile } from '../user-file'
import type { Setting } from './parse'
import type { KeyName, ValueOf } from './schema'
import { type SettingsRequest, type Source, sourcesOf } from './sources'

export interface Settings {
  /** Lowest layer first. */
  applied: readonly Setting[]
  /** Left out until the folder is trusted. */
  skipped: readonly Setting[]
  problems: readonly string[]
  all<Name extends KeyName>(key: Name): Setting<ValueOf<Name>>[]
  list<Name extends KeyName>(key: Name): ValueOf<Name>[]
  /** From the highest layer that sets it. */
  get<Name extends KeyName>(key: Name): ValueOf<Name> | undefined
}

export interface SettingsStore {
  current: Settings
  isTrusted(): boolean
  /** Reads the files again if any has changed. If one no longer parses, the last good settings stay. */
  refresh(): Promise<void>
  /** The same after Latigo has saved a rule that the session holds anyway, so that it is not reported as skipped. */
  catchUp(): Promise<void>
  /** The lowest layer comes last, since the others say which plugins there are. Each source has its `text`. */
  addPlugins(sources: readonly Source[]): Promise<void>
}

/** Undefined if there is no such file. One that cannot be examined is stamped, so that reading it says why. */
function stampOf({ file, text, layer }: Source): string | undefined {
  if (text !== undefined) return 'fixed'
  try {
    const stats = statSync(file, { throwIfNoEntry: false })
    // A pipe, as in `--settings <(…)`, can be read only once.
    return stats?.isFile() ? fileStamp(stats) : stats || layer === 'flag' ? 'fixed' : undefined
  } catch (error) {
    return /ENOTDIR/.test(messageOf(error)) && layer !== 'flag' ? undefined : 'unreadable'
  }
}

function skippedOf(settings: Setting[], trusted: () => boolean, { env }: SettingsRequest): Setting[] {
  const doubtful = settings.filter((each) => each.needsTrust)
  if (doubtful.length === 0 || trusted()) return []
  try {
    const isUsers = savedByUser(env)
    return doubtful.filter(({ source, key, value }) => !isUsers(source.file, key, value))
  } catch {
    // Asking whether the folder is trusted has reported why the record cannot be read.
    return doubtful
  }
}

function combine(settings: Setting[], problems: string[], skipped: Setting[]): Settings {
  const applied = settings.filter((each) => !skipped.includes(each))
  const all = <Name extends KeyName>(key: Name) =>
    applied.filter((each) => each.key === key) as Setting<ValueOf<Name>>[]
  return {
    applied,
    skipped,
    problems,
    all,
    list: (key) => all(key).map(({ value }) => value),
    get: (key) => all(key).at(-1)?.value,
  }
}

function describeSkipped(skipped: readonly Setting[]): string {
  const files = [...Map.groupBy(skipped, ({ source }) => source.file)]
  const what = files.map(([file, settings]) => `${[...new Set(settings.map(({ key }) => key))].join(', ')} in ${file}`)
  return `This folder is not trusted, so Latigo skipped ${what.join(' and ')}. To trust it, run latigo trust, or pass --trust.`
}

function textOf({ text, file, layer }: Source, stamp: string): string {
  if (text !== undefined) return text
  // A repository can hold a link to a device, which would be read for ever.
  if (stamp === 'fixed' && layer !== 'flag')
    throw new UserError(`Cannot read the settings file ${file}: it is not a regular file.`)
  return readUserFile(file, 'the settings file')
}

/** They come just below the administrator's own. */
async function withImposed(
  settings: Setting[],
  { imposed = {}, cwd }: SettingsRequest,
  warn: (message: string) => void,
): Promise<Setting[]> {
  if (Object.keys(imposed).length === 0) return settings
  const { imposedSettings } = await import('./imposed')
  const added = Object.entries(imposed).flatMap(([file, text]) =>
    imposedSettings({ layer: 'managed', file, anchor: cwd, text }, settings, warn),
  )
  return settings.toSpliced(settings.findLastIndex(({ source }) => source.layer !== 'managed') + 1, 0, ...added)
}

/**
 * `warn` hears each problem once. A file that cannot be parsed at the start is thrown, since its deny rules are
 * unknown. A caller that runs no tools can take it through `onUnreadable`, and get the other files.
 */
export async function openSettings(
  request: SettingsRequest,
  warn: (message: string) => void,
  onUnreadable?: (message: string) => void,
): Promise<SettingsStore> {
  const parsed = new Map<string, { stamp: string; settings: Setting[]; problems: string[] }>()
  const warnOnce = withoutRepeats(warn)
  let version: string | undefined
  let trust: boolean | undefined
  let reading = Promise.resolve()
  const ofPlugins: Source[] = []

  async function parse(source: Source, stamp: string, isFirst: boolean) {
    // `--settings` can name a file that is also a layer of its own.
    const id = `${source.layer} ${source.file}`
    const earlier = parsed.get(id)
    if (earlier?.stamp === stamp) return earlier
    const fresh = { stamp, settings: earlier?.settings ?? [], problems: [] as string[] }
    try {
      const { parseSettings } = await import('./parse')
      fresh.settings = parseSettings(textOf(source, stamp), source, (problem) => fresh.problems.push(problem))
    } catch (error) {
      if (!isFirst) fresh.problems.push(`${messageOf(error)} Its earlier settings stay in force.`)
      else if (onUnreadable) onUnreadable(messageOf(error))
      else throw error
    }
    parsed.set(id, fresh)
    return fresh
  }

  async function read(reportsSkipped: boolean): Promise<void> {
    const present = [...ofPlugins, ...sourcesOf(request)].flatMap((source) => {
      const stamp = stampOf(source)
      return stamp ? { source, stamp } : []
    })
    const [previous, now] = [version, present.map(({ source, stamp }) => source.file + stamp).join()]
    if (now === previous) return
    version = now
    const files = await Promise.all(present.map(({ source, stamp }) => parse(source, stamp, previous === undefined)))
    const settings = await withImposed(
      files.flatMap((file) => file.settings).filter(({ key }) => !request.ignoredSettings?.includes(key)),
      request,
      warnOnce,
    )
    store.current = combine(
      settings,
      files.flatMap((file) => file.problems),
      skippedOf(settings, store.isTrusted, request),
    )
    const { problems, skipped } = store.current
    for (const message of [...problems, ...(reportsSkipped && skipped.length > 0 ? [describeSkipped(skipped)] : [])])
      warnOnce(message)
  }

  /** One at a time: a command and a turn can both ask, and the second must not go on with the old settings. */
  function refresh(reportsSkipped: boolean): Promise<void> {
    const mine = reading.then(() => read(reportsSkipped))
    reading = mine.catch(() => {})
    return mine
  }

  const store: SettingsStore = {
    current: combine([], [], []),
    // Fixed for the run, and looked up only if something depends on it.
    isTrusted() {
      try {
        trust ??= isTrusted(request)
      } catch (error) {
        trust = false
        warn(`${messageOf(error)} Until then, no folder is trusted.`)
      }
      return trust
    },
    refresh: () => refresh(true),
    catchUp: () => refresh(false),
    addPlugins(sources) {
      ofPlugins.push(...sources)
      return refresh(false)
    },
  }
  await store.refresh()
  return store
}
