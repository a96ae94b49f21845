/**
 * Reads the standard `OTEL_*` variables from a session's environment. The official exporters read them from the process,
 * where those of settings never are, and where one session's would reach another's collector.
 */
import { readFileSync } from 'node:fs'
import { type Env, variable, wholeNumber } from '../../../core/env'
import { messageOf, UserError } from '../../../core/errors'

type Signal = 'traces' | 'metrics'
type Warn = (message: string) => void

export interface Destination {
  url: URL
  headers: Headers
  isJson: boolean
  isGzipped: boolean
  timeoutMs: number
  /** In PEM: whom to trust, and who Latigo is. */
  tls: { ca?: string; cert?: string; key?: string }
}

/** A value may be a secret, so no error quotes one. */
function pairsIn(env: Env, name: string): [string, string][] {
  const items = variable(env, name)?.split(',') ?? []
  return items
    .filter((item) => item.trim())
    .map((item) => {
      const at = item.indexOf('=')
      try {
        if (at > 0) return [decodeURIComponent(item.slice(0, at).trim()), decodeURIComponent(item.slice(at + 1).trim())]
      } catch {
        // A stray percent sign gets the same advice.
      }
      throw new UserError(`${name} must be name=value pairs between commas, with %2C for a comma and %25 for %.`)
    })
}

function headersIn(env: Env, names: string[]): Headers {
  const headers = new Headers()
  for (const name of names) {
    for (const pair of pairsIn(env, name)) {
      try {
        headers.set(...pair)
      } catch {
        throw new UserError(`${name} holds a character that a header cannot carry.`)
      }
    }
  }
  return headers
}

function pemIn(env: Env, name: string): string | undefined {
  const path = variable(env, name)
  try {
    return path && readFileSync(path, 'utf8')
  } catch {
    // The value is not quoted, since it may be the key itself.
    throw new UserError(`${name} must be the path of a file that can be read.`)
  }
}

function destinationOf(env: Env, signal: Signal): Destination | undefined {
  const upper = signal.toUpperCase()
  const exporters = variable(env, `OTEL_${upper}_EXPORTER`) ?? 'otlp'
  if (/^none$/i.test(exporters)) return undefined
  if (!/(^|,)\s*otlp\s*(,|$)/i.test(exporters))
    throw new UserError(`OTEL_${upper}_EXPORTER is "${exporters}", and Latigo has only otlp and none.`)

  const common = (what: string) => `OTEL_EXPORTER_OTLP_${what}`
  const own = (what: string) => common(`${upper}_${what}`)
  const nameOf = (what: string) => (variable(env, own(what)) ? own(what) : common(what))

  const protocol = variable(env, nameOf('PROTOCOL'))?.toLowerCase() ?? 'http/protobuf'
  if (protocol !== 'http/protobuf' && protocol !== 'http/json')
    throw new UserError(
      `${nameOf('PROTOCOL')} is "${protocol}", which Latigo does not speak. Use http/protobuf or http/json, with the collector's HTTP port, usually 4318.`,
    )
  const url = URL.parse(variable(env, nameOf('ENDPOINT')) ?? '')
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UserError(`Set ${nameOf('ENDPOINT')} to your collector's address, such as http://localhost:4318.`)
  if (nameOf('ENDPOINT') !== own('ENDPOINT')) url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/${signal}`
  const [ca, cert, key] = ['CERTIFICATE', 'CLIENT_CERTIFICATE', 'CLIENT_KEY'].map((what) => pemIn(env, nameOf(what)))
  return {
    url,
    tls: { ...(ca && { ca }), ...(cert && { cert }), ...(key && { key }) },
    headers: headersIn(env, [common('HEADERS'), own('HEADERS')]),
    isJson: protocol === 'http/json',
    isGzipped: variable(env, nameOf('COMPRESSION'))?.toLowerCase() === 'gzip',
    timeoutMs: wholeNumber(env, nameOf('TIMEOUT')) ?? 10_000,
  }
}

/** A bad variable turns off the signals that it is for, and nothing else. */
export function destinationsOf(env: Env, warn: Warn): Partial<Record<Signal, Destination | undefined>> {
  const found: ReturnType<typeof destinationsOf> = {}
  const problems = new Map<string, Signal[]>()
  for (const signal of ['traces', 'metrics'] as const) {
    try {
      found[signal] = destinationOf(env, signal)
    } catch (error) {
      problems.set(messageOf(error), [...(problems.get(messageOf(error)) ?? []), signal])
    }
  }
  for (const [problem, signals] of problems) warn(`No ${signals.join(' or ')} are sent. ${problem}`)
  return found
}

/** A bad variable is reported, and counts as unset. */
export function tuningOf(env: Env, warn: Warn) {
  function read<Value>(parse: (env: Env, name: string) => Value, name: string): Value | undefined {
    try {
      return parse(env, name)
    } catch (error) {
      warn(`${messageOf(error)} It is ignored.`)
      return undefined
    }
  }
  const service = variable(env, 'OTEL_SERVICE_NAME')
  return {
    resource: {
      ...Object.fromEntries(read(pairsIn, 'OTEL_RESOURCE_ATTRIBUTES') ?? []),
      ...(service && { 'service.name': service }),
    },
    spanDelayMs: read(wholeNumber, 'OTEL_BSP_SCHEDULE_DELAY') ?? 5000,
    metricIntervalMs: read(wholeNumber, 'OTEL_METRIC_EXPORT_INTERVAL') ?? 60_000,
    exitWaitMs: read(wholeNumber, 'LATIGO_OTEL_SHUTDOWN_TIMEOUT_MS') ?? 2000,
    isDelta: /^(delta|lowmemory)$/i.test(variable(env, 'OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE') ?? ''),
    hasContent: /^(1|true|span_only|span_and_event)$/i.test(
      variable(env, 'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT') ?? '',
    ),
  }
}
