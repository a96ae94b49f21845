/** From hooks as users write them to a flat list. What is wrong with one is said, and the others stand. */
import * as z from 'zod/mini'
import { isObject, type JsonObject, objectOf } from '../../core/content'
import type { Declared, Plugin } from '../../core/extension'
import type { Callback } from '../../core/link'
import { oneLine } from '../../core/text'
import { EVENTS } from './events'

/** Built on use, so that a session without hooks does not pay for it. */
function handlerSchema() {
  const [text, flag] = [z.string().check(z.regex(/\S/)), z.optional(z.boolean())]
  const common = {
    timeout: z.optional(z.number().check(z.gt(0))),
    if: z.optional(text),
    statusMessage: z.optional(z.string()),
    once: flag,
    onFailure: z.optional(z.enum(['continue', 'block'])),
  }
  return z.discriminatedUnion('type', [
    z.object({
      type: z.literal('command'),
      command: text,
      args: z.optional(z.array(z.string())),
      shell: z.optional(z.enum(['bash', 'powershell'])),
      async: flag,
      asyncRewake: flag,
      ...common,
    }),
    z.object({
      type: z.literal('http'),
      url: z.url({ protocol: /^https?$/ }),
      headers: z.optional(z.record(z.string(), z.string())),
      allowedEnvVars: z.optional(z.array(z.string())),
      ...common,
    }),
    z.object({ type: z.literal('prompt'), prompt: text, model: z.optional(text), continueOnBlock: flag, ...common }),
    z.object({ type: z.literal('agent'), prompt: text, model: z.optional(text), ...common }),
    z.object({
      type: z.literal('mcp_tool'),
      server: text,
      tool: text,
      input: z.optional(z.record(z.string(), z.unknown())),
      ...common,
    }),
  ])
}

type Written = z.output<ReturnType<typeof handlerSchema>>

/** No file can declare a callback. */
export type Handler =
  | Written
  | ({ type: 'callback' } & Pick<Callback, 'id' | 'call'> &
      Pick<Written, 'timeout' | 'if' | 'statusMessage' | 'once' | 'onFailure'>)

export interface Hook {
  /** The same for as long as its declaration is. */
  id: string
  event: string
  matcher: string
  handler: Handler
  /** What it does, on one line. */
  label: string
  file: string
  plugin?: Plugin | undefined
}

export interface Problem {
  name: string
  file: string
  message: string
  /** It runs all the same. */
  isMinor?: true
}

const EXPECTED: Record<string, string> = {
  type: 'command, http, prompt, agent or mcp_tool',
  timeout: 'a number of seconds above 0',
  onFailure: 'continue or block',
  shell: 'bash or powershell',
  url: 'an http or https URL',
  args: 'a list of strings',
  allowedEnvVars: 'a list of strings',
  headers: 'an object of strings',
  input: 'an object',
  ...Object.fromEntries(['async', 'asyncRewake', 'once', 'continueOnBlock'].map((name) => [name, 'true or false'])),
}

const isNames = (matcher: string) => /^[\w\s,|-]*$/.test(matcher)
export const namesIn = (matcher: string): string[] => matcher.split(/[|,]/).flatMap((name) => name.trim() || [])

function patternOf(matcher: string): RegExp | undefined {
  try {
    return new RegExp(matcher)
  } catch {
    return undefined
  }
}

export function matches({ event, matcher }: Hook, subject: string | undefined): boolean {
  if (subject === undefined || !EVENTS.get(event)?.hasSubject || matcher === '' || matcher === '*') return true
  // There the matcher is a list of files.
  if (event === 'FileChanged')
    return namesIn(matcher).some((name) => `/${subject}`.endsWith(`/${name.replace(/^\.?\//, '')}`))
  return isNames(matcher) ? namesIn(matcher).includes(subject) : !!patternOf(matcher)?.test(subject)
}

function handlerProblem(event: string, handler: Handler): string | undefined {
  const { isCall, blocks } = EVENTS.get(event) ?? {}
  if (handler.if && !isCall) return '"if" is only for events about a tool call'
  if (handler.type !== 'agent') return undefined
  if (event === 'ConfigChange') return 'no agent can start until this event is settled. Use "type": "prompt"'
  const takesVerdict = event === 'PermissionRequest' || (blocks && event !== 'WorktreeCreate')
  return takesVerdict ? undefined : 'an agent only says yes or no, and this event has no use for that'
}

export function matcherProblem(event: string, matcher: unknown): string | undefined {
  if (!EVENTS.get(event)?.hasSubject) return undefined
  if (typeof matcher !== 'string') return 'its "matcher" must be a string'
  if (event === 'FileChanged' || matcher === '*') return undefined
  if (/^[A-Z]\w*\([^|]+\)$/.test(matcher) && /[\s*:]/.test(matcher))
    return `a matcher names tools, so ${matcher} matches nothing. Put that rule in the handler's "if"`
  return patternOf(matcher) ? undefined : `its matcher ${matcher} is not a valid regular expression`
}

/** Whole, since the user decides on trust by it. */
function labelOf({ type, command, args, url, prompt, server, tool, input }: JsonObject): string {
  const words = new Map<unknown, unknown[]>([
    ['http', ['POST', url]],
    ['prompt', ['ask a model:', prompt]],
    ['agent', ['ask an agent:', prompt]],
    ['mcp_tool', [`MCP ${server}`, tool, JSON.stringify(input)]],
  ]).get(type) ?? [command, args]
  const strings = words.flat().filter((word) => typeof word === 'string')
  return strings.join(' ').replace(/\s*[\r\n]\s*/g, ' ⏎ ') || '(no command)'
}

/** One event's hooks, as they are written, for people. */
export const describeGroups = (groups: unknown): string =>
  [groups]
    .flat()
    .filter(isObject)
    .flatMap(({ matcher, hooks }) =>
      [hooks]
        .flat()
        .filter(isObject)
        .map((handler) => `${matcher ? `[${matcher}] ` : ''}${labelOf(handler)}`),
    )
    .join('  ·  ') || '(nothing that can run)'

/** A null, or a timeout in quotes, is not worth losing a guard for. */
function mended(handler: JsonObject): JsonObject {
  const fields = Object.fromEntries(Object.entries(handler).filter(([, value]) => value !== null))
  return typeof fields.timeout === 'string' ? { ...fields, timeout: Number(fields.timeout) } : fields
}

export function parseHooks({ file, entries }: Declared, plugin?: Plugin): { hooks: Hook[]; problems: Problem[] } {
  const [hooks, problems]: [Hook[], Problem[]] = [[], []]
  const schema = handlerSchema()

  function take(event: string, matcher: unknown, written: unknown): void {
    const given = isObject(written) ? mended(written) : written
    const label = labelOf(objectOf(given))
    const name = `${event} ${oneLine(label, 60)}`
    const parsed = schema.safeParse(given)
    const field = String(parsed.error?.issues[0]?.path[0] ?? 'type')
    const message = parsed.error
      ? `its "${field}" must be ${EXPECTED[field] ?? 'a non-empty string'}`
      : (handlerProblem(event, parsed.data) ?? matcherProblem(event, matcher))
    if (message || !parsed.data) return void problems.push({ name, file, message: message ?? '' })
    const unknown = Object.keys(given as JsonObject).filter((key) => !(key in parsed.data) && key !== 'description')
    if (unknown.length > 0)
      problems.push({ name, file, message: `"${unknown.join('", "')}" is ignored`, isMinor: true })
    const id = JSON.stringify([file, event, matcher, parsed.data])
    hooks.push({ id, event, matcher: String(matcher).trim(), handler: parsed.data, label, file, plugin })
  }

  for (const [event, groups] of Object.entries(entries)) {
    const refuse = (message: string) => problems.push({ name: event, file, message })
    const meant = [...EVENTS.keys()].find((name) => name.toLowerCase() === event.toLowerCase())
    if (meant !== event) refuse(`there is no such event. ${meant ? `Write ${meant}` : 'docs/hooks.md lists them'}`)
    else
      for (const group of [groups ?? []].flat()) {
        if (!isObject(group) || !group.hooks) refuse('each item must be an object with a "hooks" list')
        else for (const handler of [group.hooks].flat()) take(event, group.matcher ?? '', handler)
      }
  }
  return { hooks, problems }
}
