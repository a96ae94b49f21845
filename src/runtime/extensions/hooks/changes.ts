/** The hooks for what changes on disk: settings, and the files that hooks ask to have watched. */
import { resolve } from 'node:path'
import type { Settings } from '../../../config/settings'
import type { Layer } from '../../../config/settings/sources'
import { stampAt } from '../../../config/watch'
import type { Said } from '../../../extensions/hooks/answer'
import { namesIn } from '../../../extensions/hooks/declarations'
import type { Scene } from './scene'

const POLL_MS = 1000
const SOURCES: Record<Layer, string> = {
  plugin: 'plugin_settings',
  user: 'user_settings',
  project: 'project_settings',
  local: 'local_settings',
  flag: 'flag_settings',
  managed: 'policy_settings',
}

function changedFiles(before: Settings, after: Settings): [file: string, layer: Layer][] {
  const content = ({ applied }: Settings, file: string) =>
    JSON.stringify(
      applied.filter(({ source }) => source.file === file).map(({ key, name, value }) => [key, name, value]),
    )
  const files = new Map([...before.applied, ...after.applied].map(({ source }) => [source.file, source.layer]))
  return [...files].filter(([file]) => content(before, file) !== content(after, file))
}

/** Reads the settings again, and puts the earlier ones back if a hook blocks the change, or is interrupted over it. */
export async function refreshSettings({ host, registry, has, fire }: Scene, signal: AbortSignal): Promise<void> {
  const { store } = host
  await store.refresh()
  const [before, after] = [registry.settings(), store.current]
  if (before === after) return
  const changed = has('ConfigChange') ? changedFiles(before, after) : []
  const objections: string[] = []
  // The change must not be in force while its hooks decide, or it could set their variables.
  store.current = before
  for (const [file, layer] of changed) {
    const source = SOURCES[layer]
    const said = await fire('ConfigChange', source, { source, file_path: file }, signal)
    const blocked = signal.aborted ? 'it was interrupted before it had decided.' : said.blocked
    if (blocked)
      objections.push(
        `A ConfigChange hook blocked the change to ${file}, so this session keeps its settings: ${blocked}`,
      )
  }
  if (objections.length > 0 && !changed.some(([, layer]) => layer === 'managed')) return objections.forEach(host.warn)
  if (store.current === before) store.current = after
  registry.adopt(after)
}

export interface FileWatch {
  /** Takes up a hook's `watchPaths`, which replace the last ones. */
  follow(said: Said): void
  /** Fires for what has changed since the last look. */
  look(): Promise<void>
}

export function watchFiles(scene: Scene, skipped: () => AbortSignal): FileWatch {
  let stamps = new Map<string, string | undefined>()
  let asked: string[] = []
  let timer: Timer | undefined
  let looking = Promise.resolve()

  /** Returns what has changed among the files that were watched already. */
  function scan(): { file_path: string; event: string }[] {
    const named = scene.registry.of('FileChanged').flatMap(({ matcher }) => namesIn(matcher))
    const paths = scene.has('FileChanged') ? [...named.map((name) => resolve(scene.cwd(), name)), ...asked] : []
    const before = stamps
    stamps = new Map(paths.map((path) => [path, stampAt(path)]))
    return [...stamps]
      .filter(([path, stamp]) => before.has(path) && before.get(path) !== stamp)
      .map(([path, stamp]) => ({ file_path: path, event: !stamp ? 'unlink' : before.get(path) ? 'change' : 'add' }))
  }

  async function lookNow(): Promise<void> {
    clearTimeout(timer)
    const signal = skipped()
    for (const change of scan()) follow(await scene.fire('FileChanged', change.file_path, change, signal))
    if (stamps.size > 0 && !scene.closed.aborted) timer = setTimeout(look, POLL_MS).unref()
  }

  function look(): Promise<void> {
    looking = looking.then(lookNow)
    return looking
  }

  function follow({ specific: { watchPaths } }: Said): void {
    if (!Array.isArray(watchPaths)) return
    asked = watchPaths.map((path) => resolve(scene.cwd(), String(path)))
    for (const path of asked) if (!stamps.has(path)) stamps.set(path, stampAt(path))
  }
  return { follow, look }
}
