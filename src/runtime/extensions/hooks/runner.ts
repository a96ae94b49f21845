/** Runs an event's hooks side by side, reports on each, and gathers what they say. */
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type JsonObject, textOf } from '../../../core/content'
import { notice } from '../../../core/entry'
import { messageOf } from '../../../core/errors'
import { withoutRepeats } from '../../../core/event'
import type { Request } from '../../../core/permission'
import { modelName } from '../../../core/shapes'
import { clip, oneLine } from '../../../core/text'
import { matchesWildcard } from '../../../core/wildcard'
import { type Reading, readAnswer, type Said, silence, together } from '../../../extensions/hooks/answer'
import type { Hook } from '../../../extensions/hooks/declarations'
import { EVENTS } from '../../../extensions/hooks/events'
import { type Reach, runHook } from '../../../extensions/hooks/handlers'
import { openFilters } from '../../../host/filters'
import { askAside } from '../../../loop/aside'
import { commandEnv, WITHHELD, without } from '../../shell'
import { sidePrompt } from '../../side-prompt'
import { meetsCondition } from './condition'
import type { Scene } from './scene'
import { askVerifier } from './verifier'

const MAX_TEXT = 10_000
const PREVIEW = 2000
const MAX_OUTPUT = 2048
/** A bell, a title or a notification. Any other sequence could redraw the screen or reach the clipboard. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it checks escape sequences.
const HARMLESS = /^(\x07|\x1b\](0|1|2|9|99|777);\P{Cc}*(\x07|\x1b\\))+$/u

export interface Firing {
  subject?: string | undefined
  fields: JsonObject
  signal?: AbortSignal | undefined
  /** For `if`. */
  request?: Request | undefined
}

export interface Runner {
  run(hooks: readonly Hook[], firing: Firing): Promise<Said>
}

function resultOf({ failure, blocked, stop, permission }: Reading): string {
  return (
    failure ?? (blocked ? 'blocked' : stop ? 'stopped the turn' : permission ? `said ${permission.decision}` : 'ok')
  )
}

/** Host and path are matched apart, or a `*` in the host could be met by a stranger's path. */
function matchesUrl(pattern: string, { origin, pathname, search }: URL): boolean {
  const [, start = pattern, path = pattern.endsWith('*') ? '*' : '/'] = /^(.*?:\/\/[^/]*)(\/.*)?$/s.exec(pattern) ?? []
  return matchesWildcard(start, origin) && matchesWildcard(path, pathname + search)
}

export function openRunner(scene: Scene): Runner {
  const { host, registry, shared, closed } = scene
  const { mask, gate, lineup } = host
  const warn = (message: string) => closed.aborted || host.warn(mask.value(message))
  const warnOnce = withoutRepeats(warn)
  const { begun } = shared

  const reach: Reach = {
    filters: () => (shared.filters ??= openFilters()),
    callMcpTool: host.callMcpTool,
    allowsUrl: (url) =>
      registry
        .settings()
        .get('allowedHttpHookUrls')
        ?.some((pattern) => matchesUrl(pattern, new URL(url))) ?? true,
    askAgent: (inquiry, signal) => askVerifier(host, inquiry, signal),
    async askModel(system, prompt, model, signal) {
      const route = model ? lineup.former(model) : lineup.small(warnOnce)
      if (!route) throw new Error(`the model ${model} cannot be used here`)
      const result = await askAside(route, sidePrompt(route, system, [prompt], MAX_OUTPUT), {
        purpose: 'hook',
        signal,
        charge: (usage) => closed.aborted || host.charge(usage),
      })
      if (result.kind === 'failure') throw new Error(result.message)
      return textOf(result.parts)
    },
  }

  function turnFields(event: string): JsonObject {
    const { running, next, last } = scene.promptIds()
    if (!running && event === 'UserPromptExpansion') return { prompt_id: next, permission_mode: gate.mode() }
    if (!running) return event === 'SessionEnd' && last ? { prompt_id: last } : {}
    const { routes, terms } = lineup.active()
    const { id, window } = routes[0].model
    return {
      prompt_id: running,
      permission_mode: gate.mode(),
      model: modelName(id),
      ...(terms.effort && { effort: { level: terms.effort } }),
      ...(window && { context_window: { context_window_size: window } }),
    }
  }

  function inputFor(event: string, fields: JsonObject): JsonObject {
    return mask.value({
      session_id: host.place.id,
      transcript_path: scene.transcriptPath(),
      cwd: scene.cwd(),
      ...turnFields(event),
      ...(host.self && { agent_id: host.self.id, agent_type: host.self.type }),
      hook_event_name: event,
      ...fields,
    })
  }

  function capped(whole: string): string {
    if (whole.length <= MAX_TEXT) return whole
    try {
      return `${clip(whole, PREVIEW)}\n[Cut from ${whole.length} characters. All of it is in ${host.blobs.path(host.blobs.save(whole))}]`
    } catch {
      return clip(whole, MAX_TEXT)
    }
  }

  async function runOne(hook: Hook, input: JsonObject, name: string, signal: AbortSignal, onAsync: () => void) {
    const { event, handler, plugin } = hook
    const [id, at] = [crypto.randomUUID(), new Date()]
    const setsVariables = handler.type === 'command' && EVENTS.get(event)?.setsVariables
    const envFile = setsVariables ? join(reach.filters().scratch(), `${id}.sh`) : undefined
    if (envFile) writeFileSync(envFile, '')
    const env = {
      ...commandEnv(without(host.childEnv(), WITHHELD), host.place.id),
      ...plugin?.env,
      CLAUDE_PROJECT_DIR: gate.start,
      CLAUDE_ENV_FILE: envFile,
    }
    host.emit({ kind: 'hook_start', hook: { id, event, name }, status: handler.statusMessage })
    const ran = mask.value(await runHook(hook, { input, cwd: scene.cwd(), env, signal, onAsync }, reach))
    if (envFile && existsSync(envFile)) {
      scene.addVariables(readFileSync(envFile, 'utf8'))
      rmSync(envFile)
    }
    const reading = readAnswer(hook, ran)
    const ms = Date.now() - at.getTime()
    registry.lastRuns.set(hook.id, { result: resultOf(reading), hasFailed: !!reading.failure, at, ms })
    if (closed.aborted) return { said: silence(), ran }
    const outcome = signal.aborted ? 'cancelled' : reading.failure || ran.code !== 0 ? 'error' : 'success'
    const stderr = ran.failure ?? ran.stderr
    host.emit({ kind: 'hook_end', hook: { id, event, name }, stdout: ran.stdout, stderr, exitCode: ran.code, outcome })
    if (signal.aborted) return { said: silence(), ran }

    if (reading.failure) warn(`The ${event} hook \`${oneLine(hook.label, 80)}\` in ${hook.file} ${reading.failure}.`)
    for (const message of reading.messages) warn(`${event} hook: ${clip(message, MAX_TEXT)}`)
    const { terminalSequence: sequence, blocked, stop, context } = reading
    if (sequence && HARMLESS.test(sequence)) host.emit({ kind: 'terminal', sequence })
    else if (sequence) warnOnce(`${event} hook: a terminalSequence may only ring the bell, set the title or notify.`)
    return {
      said: {
        ...reading,
        blocked: blocked && capped(blocked),
        stop: stop && capped(stop),
        context: context.map(capped),
      },
      ran,
    }
  }

  /** One that goes on in the background decides nothing, and the model hears from it later. */
  function start(hook: Hook, input: JsonObject, name: string, signal: AbortSignal | undefined): Promise<Said> {
    const { event, handler } = hook
    const answer = Promise.withResolvers<Said>()
    const own = new AbortController()
    const cancel = () => own.abort()
    let isAsync = false
    signal?.addEventListener('abort', cancel)

    async function finish(): Promise<void> {
      const { said, ran } = await runOne(hook, input, name, AbortSignal.any([own.signal, closed]), detach)
      if (!isAsync) return answer.resolve(said)
      scene.tell(event, said.context)
      if (handler.type === 'command' && handler.asyncRewake && ran.code === 2)
        scene.wake(
          notice('hook', `A ${event} hook that ran in the background reports:\n${capped(ran.stderr || ran.stdout)}`),
        )
    }
    const finished = finish()
      .catch((error: unknown) => {
        warn(`The ${event} hook \`${oneLine(hook.label, 80)}\` in ${hook.file} could not be run: ${messageOf(error)}`)
        answer.resolve({
          ...silence(),
          blocked: handler.onFailure === 'block' ? 'the hook could not be run' : undefined,
        })
      })
      .finally(() => signal?.removeEventListener('abort', cancel))

    function detach(): void {
      isAsync = true
      signal?.removeEventListener('abort', cancel)
      scene.beside(finished)
      answer.resolve(silence())
    }
    if (handler.type === 'command' && (handler.async || handler.asyncRewake)) detach()
    return answer.promise
  }

  /** Two declarations of one action run once. One that can block does not give way to one that cannot. */
  const actionOf = ({ handler: { timeout, statusMessage, once, if: _, ...action }, plugin }: Hook) =>
    JSON.stringify([action, plugin?.root])

  return {
    async run(hooks, { subject, fields, signal, request }) {
      const isDue = ({ id, handler, file }: Hook) =>
        // Or each of its reads could start another.
        !(handler.type === 'agent' && host.self?.purpose === 'hook') &&
        !(handler.once && begun.has(id)) &&
        (!handler.if || !request || meetsCondition(handler.if, file, request, gate.policy(), warnOnce))
      const due = hooks.filter(isDue)
      const [first] = due
      if (!first || signal?.aborted || closed.aborted) return silence()
      for (const { id } of due) begun.add(id)
      const input = inputFor(first.event, fields)
      const name = subject ? `${first.event}:${subject}` : first.event
      const distinct = [...new Map(due.map((hook) => [actionOf(hook), hook])).values()]
      return together(await Promise.all(distinct.map((hook) => start(hook, input, name, signal))))
    },
  }
}
