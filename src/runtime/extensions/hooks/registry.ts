/** Which hooks there are: those of every settings layer, of plugins, and of the skills that have been used. */
import type { Settings } from '../../../config/settings'
import type { Setting } from '../../../config/settings/parse'
import { withoutRepeats } from '../../../core/event'
import type { Declared, ExtensionInfo, Plugin } from '../../../core/extension'
import { formatDuration, localIso, oneLine } from '../../../core/text'
import { callbackHooks } from '../../../extensions/hooks/callbacks'
import { type Hook, type Problem, parseHooks } from '../../../extensions/hooks/declarations'
import type { Site } from '../ports'

interface LastRun {
  result: string
  hasFailed: boolean
  at: Date
  ms: number
}

export interface Registry {
  /** What the hooks go by. It lags behind the files until `ConfigChange` hooks have had their say. */
  settings(): Settings
  adopt(settings: Settings): void
  add(declared: Declared, plugin?: Plugin): void
  of(event: string): readonly Hook[]
  /** By the hook's id. */
  lastRuns: Map<string, LastRun>
  report(): ExtensionInfo[]
}

interface Declaration {
  declared: Declared
  plugin?: Plugin | undefined
  /** Why it does not run. */
  off?: string | undefined
}

/** What turns off the hooks of this layer, if anything. Those of plugins and skills have no layer. */
function switchedOff(settings: Settings, layer?: string): string | undefined {
  const isManaged = layer === 'managed'
  const disabling = settings.all('disableAllHooks').findLast(({ source }) => !isManaged || source.layer === 'managed')
  const only = isManaged ? undefined : settings.all('allowManagedHooksOnly').at(-1)
  const setting = [disabling, only].find((each) => each?.value)
  return setting && `${setting.key} is set in ${setting.source.file}`
}

const declaredBy = ({ name = '', value, source }: Setting): Declared => ({
  file: source.file,
  entries: { [name]: value },
})

const nameOf = ({ event, matcher, label }: Hook) => `${event}${matcher && ` [${matcher}]`} ${oneLine(label, 100)}`

const problemLine = ({ name, file, message, isMinor }: Problem) =>
  `${file}: the hook "${name}" ${isMinor ? 'runs, but' : 'is not run:'} ${message}.`

/** A child has its parent's hooks, and those that its definition and its skills add. */
export function childRegistry(parent: Registry, warn: (message: string) => void): Registry {
  const added = new Map<string, Hook[]>()
  return {
    ...parent,
    add(declared, plugin) {
      const { hooks, problems } = parseHooks(declared, plugin)
      for (const problem of problems) warn(problemLine(problem))
      added.set(declared.file, hooks)
    },
    of(event) {
      const own = added.size === 0 || switchedOff(parent.settings()) ? [] : [...added.values()].flat()
      // A child's stop is its `SubagentStop`.
      const isFor = (hook: Hook) => (hook.event === 'Stop' ? 'SubagentStop' : hook.event) === event
      return [...parent.of(event), ...own.filter(isFor).map((hook) => ({ ...hook, event }))]
    },
  }
}

export function openRegistry({ options, store, plugins, warn }: Site): Registry {
  const warnOnce = withoutRepeats(warn)
  const added = new Map<string, Declaration>()
  const lastRuns = new Map<string, LastRun>()
  let settings = store.current
  let byEvent = new Map<string, Hook[]>()
  let idle: ExtensionInfo[] = []

  function declarations(): Declaration[] {
    const isBare = (layer: string) => options.bare && layer !== 'flag' && layer !== 'managed'
    const others = [
      ...plugins.flatMap((plugin) => plugin.hooks.map((declared) => ({ declared, plugin }))),
      ...added.values(),
    ]
    return [
      ...settings
        .all('hooks')
        .filter(({ source }) => !isBare(source.layer))
        .map((each) => ({ declared: declaredBy(each), off: switchedOff(settings, each.source.layer) })),
      ...settings.skipped
        .filter(({ key }) => key === 'hooks')
        .map((each) => ({ declared: declaredBy(each), off: 'the folder is not trusted' })),
      ...others.map((each) => ({ ...each, off: switchedOff(settings) })),
    ]
  }

  function rowFor({ name, file, message, isMinor }: Problem): ExtensionInfo {
    return { kind: 'hook', name, source: file, status: isMinor ? 'warn' : 'fail', detail: message }
  }

  function rebuild(): void {
    // No setting turns these off: the program that relies on them would never learn of it.
    const { hooks: active, problems: ofCallbacks } = callbackHooks(options.link?.callbacks ?? [])
    idle = ofCallbacks.map(rowFor)
    for (const problem of ofCallbacks) warnOnce(problemLine(problem))
    for (const { declared, plugin, off } of declarations()) {
      const { hooks, problems } = parseHooks(declared, plugin)
      idle.push(...problems.map(rowFor))
      if (off) {
        idle.push(
          ...hooks.map((hook) =>
            rowFor({ name: nameOf(hook), file: hook.file, message: `not run: ${off}`, isMinor: true }),
          ),
        )
        continue
      }
      active.push(...hooks)
      for (const problem of problems) warnOnce(problemLine(problem))
    }
    byEvent = Map.groupBy(active, ({ event }) => event)
  }

  function statusOf(hook: Hook): ExtensionInfo {
    const last = lastRuns.get(hook.id)
    const detail = last && `${last.result} at ${localIso(last.at).slice(11, 19)}, in ${formatDuration(last.ms)}`
    return { kind: 'hook', name: nameOf(hook), source: hook.file, status: last?.hasFailed ? 'warn' : 'ok', detail }
  }

  rebuild()
  return {
    settings: () => settings,
    adopt(next) {
      settings = next
      rebuild()
    },
    add(declared, plugin) {
      added.set(declared.file, { declared, plugin })
      rebuild()
    },
    of: (event) => byEvent.get(event) ?? [],
    lastRuns,
    report: () => [...[...byEvent.values()].flat().map(statusOf), ...idle],
  }
}
