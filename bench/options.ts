import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import type { Part, Sizes } from './part'
import { PEER_NAMES, type PeerName } from './support/agents'

export interface Options {
  parts: Part[]
  /** The executable. */
  latigo: string
  /** The folder in which the peers are installed. */
  peers: string
  /** The peers that `--only` leaves. */
  only: PeerName[] | undefined
  json: boolean
  /** The file to draw the ratios in. */
  chart: string | undefined
  sizes: Sizes
}

const FLAGS = {
  latigo: { type: 'string' },
  peers: { type: 'string' },
  only: { type: 'string' },
  json: { type: 'boolean', default: false },
  chart: { type: 'string' },
  runs: { type: 'string', default: '5' },
  steps: { type: 'string', default: '20' },
  long: { type: 'string', default: '300' },
  files: { type: 'string', default: '50000' },
  sessions: { type: 'string', default: '1000' },
  'log-mb': { type: 'string', default: '2000' },
  tools: { type: 'string', default: '20' },
  'output-mb': { type: 'string', default: '100' },
  'soak-steps': { type: 'string', default: '10000' },
  keys: { type: 'string', default: '500' },
  history: { type: 'string', default: '1000' },
  idle: { type: 'string', default: '10' },
  children: { type: 'string', default: '1000' },
  seeds: { type: 'string', default: '1000' },
  'first-seed': { type: 'string', default: '1' },
  kills: { type: 'string', default: '100' },
  crowd: { type: 'string', default: '200' },
  tasks: { type: 'string', default: '200' },
  'slot-tasks': { type: 'string', default: '48' },
  queued: { type: 'string', default: '10000' },
  'worker-kills': { type: 'string', default: '10' },
  lease: { type: 'string', default: '10' },
  'reply-ms': { type: 'string', default: '1000' },
} as const

function checkNames(what: string, given: string[], known: string[]): void {
  const unknown = given.find((name) => !known.includes(name))
  if (unknown !== undefined) throw new Error(`There is no ${what} "${unknown}". Choose from ${known.join(', ')}.`)
}

/** npm runs scripts in the package's root, and notes where it was called from. */
const fromCaller = (path: string) => resolve(process.env.INIT_CWD ?? '.', path)

export function parseOptions(args: string[], parts: Part[]): Options {
  const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true })
  function size(
    flag: Exclude<keyof typeof FLAGS, 'latigo' | 'peers' | 'only' | 'json' | 'chart'>,
    least: number,
  ): number {
    const value = Number(values[flag])
    if (Number.isInteger(value) && value >= least) return value
    throw new Error(`--${flag} takes a whole number, ${least} or more.`)
  }
  if (!values.latigo) throw new Error('Run this as `npm run bench`, or name an executable with --latigo.')
  const only = values.only?.split(',')
  checkNames('agent', only ?? [], ['latigo', ...PEER_NAMES])
  checkNames(
    'part',
    positionals,
    parts.map((part) => part.name),
  )
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  return {
    parts: parts.filter((part) => positionals.length === 0 || positionals.includes(part.name)),
    latigo: fromCaller(values.latigo),
    peers: fromCaller(values.peers ?? join(cache, 'latigo-bench-peers')),
    only: only && PEER_NAMES.filter((name) => only.includes(name)),
    json: values.json,
    chart: values.chart && fromCaller(values.chart),
    sizes: {
      runs: size('runs', 1),
      kills: size('kills', 1),
      seeds: size('seeds', 1),
      firstSeed: size('first-seed', 0),
      crowd: size('crowd', 1),
      tasks: size('tasks', 0),
      slotTasks: size('slot-tasks', 0),
      queued: size('queued', 0),
      workerKills: size('worker-kills', 0),
      leaseSeconds: size('lease', 1),
      replyMs: size('reply-ms', 0),
      steps: size('steps', 2),
      long: size('long', 1),
      files: size('files', size('steps', 2)),
      sessions: size('sessions', 10),
      logMb: size('log-mb', 1),
      tools: size('tools', 1),
      outputMb: size('output-mb', 1),
      soakSteps: size('soak-steps', 100),
      keys: size('keys', 1),
      history: size('history', 1),
      idleSeconds: size('idle', 1),
      children: size('children', 4),
    },
  }
}
