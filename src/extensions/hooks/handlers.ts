/** Runs one hook, of any type. */
import { addAbortListener } from 'node:events'
import { isObject, type JsonObject, objectOf, parseJson } from '../../core/content'
import { type Env, LONGEST_TIMER_MS } from '../../core/env'
import { messageOf } from '../../core/errors'
import type { CallMcpTool } from '../../core/extension'
import { formatBytes, formatDuration, oneLine } from '../../core/text'
import type { Filters } from '../../host/filters'
import type { Ran } from './answer'
import type { Handler, Hook } from './declarations'
import system from './prompt.md' with { type: 'text' }

const MAX_OUTPUT_BYTES = 10_000_000

export interface Inquiry {
  event: string
  prompt: string
  model: string | undefined
}

export interface Reach {
  filters(): Filters
  allowsUrl(url: string): boolean
  /** The reply's text. */
  askModel(system: string, prompt: string, model: string | undefined, signal: AbortSignal): Promise<string>
  /** Its structured answer. */
  askAgent(inquiry: Inquiry, signal: AbortSignal): Promise<unknown>
  callMcpTool: CallMcpTool
}

interface Run {
  input: JsonObject
  cwd: string
  env: Env
  signal: AbortSignal
  /** Called if a command says that it goes on in the background. */
  onAsync(): void
}

type Of<Type extends Handler['type']> = Extract<Handler, { type: Type }>
type Fill = (text: string) => string

const printed = (stdout: string): Ran => ({ code: 0, stdout, stderr: '' })

const SHELLS = { sh: ['/bin/sh', '-c'], bash: ['bash', '-c'], powershell: ['pwsh', '-NoProfile', '-Command'] }

async function command(handler: Of<'command'>, fill: Fill, run: Run, reach: Reach): Promise<Ran> {
  const { input, cwd, env, signal } = run
  // In a script the shell expands it, and so quotes hold.
  const word = (text: string) => fill(text).replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => env.CLAUDE_PROJECT_DIR ?? '')
  const argv = handler.args
    ? [handler.command, ...handler.args].map(word)
    : [...SHELLS[handler.shell ?? 'sh'], fill(handler.command)]
  let skipped = 0
  function onFirstLine(line: string): void {
    const json = parseJson(line)
    if (!isObject(json) || json.async !== true) return
    skipped = line.length
    run.onAsync()
  }
  const how = { cwd, env, signal, maxBytes: MAX_OUTPUT_BYTES, onFirstLine }
  const ran = await reach.filters().run(argv, `${JSON.stringify(input)}\n`, how)
  return { ...ran, stdout: ran.stdout.slice(skipped) }
}

async function http(handler: Of<'http'>, fill: Fill, { input, env, signal }: Run, reach: Reach): Promise<Ran> {
  const url = fill(handler.url)
  if (!reach.allowsUrl(url)) throw new Error('allowedHttpHookUrls does not list its URL')
  const headers = new Headers({ 'content-type': 'application/json' })
  const variable = (_: string, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? ''
    return (handler.allowedEnvVars?.includes(name) && env[name]?.trim()) || ''
  }
  for (const [name, value] of Object.entries(handler.headers ?? {}))
    headers.set(name, fill(value).replace(/\$\{(\w+)\}|\$(\w+)/g, variable))
  // A redirect would take the input and the headers to a host that nobody listed.
  const response = await fetch(url, {
    method: 'POST',
    headers,
    body: JSON.stringify(input),
    redirect: 'manual',
    signal,
  })
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of response.body ?? []) {
    size += chunk.length
    if (size > MAX_OUTPUT_BYTES) throw new Error(`its reply is over ${formatBytes(MAX_OUTPUT_BYTES)}`)
    chunks.push(chunk)
  }
  if (!response.ok) throw new Error(`the server answered with status ${response.status}`)
  return printed(Buffer.concat(chunks).toString())
}

function withInput(text: string, input: JsonObject): string {
  const json = JSON.stringify(input)
  return text.includes('$ARGUMENTS') ? text.replaceAll('$ARGUMENTS', () => json) : `${text}\n\n${json}`
}

const verdictOf = ({ ok, reason }: JsonObject): Ran => printed(JSON.stringify(ok ? {} : { decision: 'block', reason }))

async function prompt({ prompt: text, model }: Of<'prompt'>, { input, signal }: Run, reach: Reach): Promise<Ran> {
  const reply = await reach.askModel(system, withInput(text, input), model, signal)
  // Small models wrap it in a fence or a sentence.
  const answer = parseJson(reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1))
  if (!isObject(answer) || typeof answer.ok !== 'boolean')
    throw new Error(`the model did not answer with {"ok": …} but: ${oneLine(reply, 120)}`)
  return verdictOf(answer)
}

/** Fills in `${tool_input.file_path}` and the like. */
function filledFrom(input: JsonObject, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => filledFrom(input, item))
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filledFrom(input, item)]))
  if (typeof value !== 'string') return value
  return value.replace(/\$\{([\w.]+)\}/g, (_, path: string) => {
    const found = path.split('.').reduce<unknown>((outer, key) => (isObject(outer) ? outer[key] : undefined), input)
    return typeof found === 'string' ? found : (JSON.stringify(found) ?? '')
  })
}

async function dispatch({ event, handler, plugin }: Hook, run: Run, reach: Reach): Promise<Ran> {
  const fill: Fill = (text) => plugin?.expand(text, true) ?? text
  switch (handler.type) {
    case 'command':
      return command(handler, fill, run, reach)
    case 'callback':
      return printed(JSON.stringify(await handler.call(run.input, run.signal)))
    case 'http':
      return http(handler, fill, run, reach)
    case 'prompt':
      return prompt(handler, run, reach)
    case 'agent': {
      const inquiry = { event, prompt: withInput(handler.prompt, run.input), model: handler.model }
      return verdictOf(objectOf(await reach.askAgent(inquiry, run.signal)))
    }
    case 'mcp_tool': {
      const input = filledFrom(run.input, handler.input ?? {}) as JsonObject
      return printed(await reach.callMcpTool(handler.server, handler.tool, input, run.signal))
    }
  }
}

const SECONDS = { command: 600, callback: 600, http: 600, mcp_tool: 600, prompt: 30, agent: 60 }
const usualSeconds = ({ event, handler }: Hook) => (event === 'SessionEnd' ? 1.5 : SECONDS[handler.type])

/** Never rejects, and returns at its timeout whatever the handler does. */
export async function runHook(hook: Hook, run: Run, reach: Reach): Promise<Ran> {
  const failed = (failure: string): Ran => ({ code: null, stdout: '', stderr: '', failure })
  const ms = Math.min((hook.handler.timeout ?? usualSeconds(hook)) * 1000, LONGEST_TIMER_MS)
  const timeout = new AbortController()
  const timer = setTimeout(() => timeout.abort(), ms)
  const signal = AbortSignal.any([run.signal, timeout.signal])
  const stopped = Promise.withResolvers<Ran>()
  using _ = addAbortListener(signal, () =>
    stopped.resolve(failed(run.signal.aborted ? 'was interrupted' : `timed out after ${formatDuration(ms)}`)),
  )
  try {
    return await Promise.race([stopped.promise, dispatch(hook, { ...run, signal }, reach)])
  } catch (error) {
    return failed(`failed (${oneLine(messageOf(error), 400).replace(/\.$/, '')})`)
  } finally {
    clearTimeout(timer)
  }
}
