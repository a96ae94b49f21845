/** What the parts of the hooks share in one agent. */
import type { JsonObject } from '../../../core/content'
import { type Notice, notice } from '../../../core/entry'
import { withoutRepeats } from '../../../core/event'
import type { Request } from '../../../core/permission'
import { type Said, silence } from '../../../extensions/hooks/answer'
import { type Hook, matches } from '../../../extensions/hooks/declarations'
import type { Filters } from '../../../host/filters'
import { claudeView } from '../../../session/claude-view'
import { workingDirectory } from '../../surroundings'
import type { Host } from '../ports'
import { childRegistry, openRegistry, type Registry } from './registry'
import type { Firing, Runner } from './runner'

/** Each turn has one. A command is expanded before its turn starts, so the next is known ahead. */
export interface PromptIds {
  last?: string | undefined
  running?: string
  next: string
}

export interface Scene {
  host: Host
  registry: Registry
  /** What all the agents of a session share: the ids of the hooks that have run, and what runs their commands. */
  shared: { begun: Set<string>; filters?: Filters }
  closed: AbortSignal
  has(event: string): boolean
  /** Never rejects. */
  run(hooks: readonly Hook[], firing: Firing): Promise<Said>
  fire(
    event: string,
    subject: string | undefined,
    fields: JsonObject,
    signal?: AbortSignal,
    request?: Request,
  ): Promise<Said>
  /** For an event that nothing waits for. */
  announce(event: string, subject: string | undefined, fields: JsonObject): void
  /** Keeps track of work in the background, which gets a moment to finish when the session ends. */
  beside(work: Promise<unknown>): void
  unfinished(): Promise<unknown>[]
  /** Holds a hook's words for the model's next step. */
  tell(event: string, texts: readonly string[]): void
  takeNews(): Notice[]
  /** Starts a turn, if none is running. */
  wake(news: Notice): void
  cwd(): string
  promptIds(): PromptIds
  transcriptPath(): string
  /** Shell code from `CLAUDE_ENV_FILE`. */
  addVariables(script: string): void
  variables(): string
  close(): void
}

export const hookNotice = (event: string, text: string): Notice => ({
  ...notice('hook', `From the user's ${event} hook:\n${text}`),
  label: `a ${event} hook's words`,
})

/** A child's scene has its `parent`'s transcript and variables. */
export function openScene(host: Host, live: Pick<Scene, 'wake' | 'promptIds'>, parent?: Scene): Scene {
  const { log, options } = host
  const registry = parent ? childRegistry(parent.registry, host.warn) : openRegistry(host)
  const closing = new AbortController()
  const working = new Set<Promise<unknown>>()
  const news: Notice[] = []
  const scripts = new Set<string>()
  let loading: Promise<Runner> | undefined

  const scene: Scene = {
    ...live,
    host,
    registry,
    shared: parent?.shared ?? { begun: new Set() },
    closed: closing.signal,
    has: (event) => registry.of(event).length > 0,
    async run(hooks, firing) {
      if (hooks.length === 0) return silence()
      loading ??= import('./runner').then(({ openRunner }) => openRunner(scene))
      return (await loading).run(hooks, firing)
    },
    fire(event, subject, fields, signal, request) {
      const hooks = registry.of(event).filter((hook) => matches(hook, subject))
      return scene.run(hooks, { subject, fields, signal, request })
    },
    announce(event, subject, fields) {
      if (scene.has(event))
        scene.beside(scene.fire(event, subject, fields).then(({ context }) => scene.tell(event, context)))
    },
    beside(work) {
      working.add(work)
      void work.finally(() => working.delete(work))
    },
    unfinished: () => [...working],
    tell: (event, texts) => void news.push(...texts.map((text) => hookNotice(event, text))),
    takeNews: () => news.splice(0),
    cwd: () => workingDirectory(log.conversation, host.gate.folder()),
    transcriptPath: claudeView(log, host.place, options.cwd, withoutRepeats(host.warn)),
    addVariables(script) {
      // The same lines come again after each compaction, and count from their last place.
      scripts.delete(script)
      if (script.trim()) scripts.add(script)
    },
    variables: () => [...scripts].join('\n').replaceAll('\r\n', '\n'),
    close() {
      closing.abort()
      scene.shared.filters?.close()
    },
    ...(parent && {
      transcriptPath: parent.transcriptPath,
      addVariables: parent.addVariables,
      variables: parent.variables,
      // A hook in the background may outlast the child.
      closed: parent.closed,
      beside: parent.beside,
    }),
  }
  return scene
}
