/** What a part of the benchmark is, and what it is given. */
import type { Agent, PeerName } from './support/agents'

export interface Part {
  name: string
  /** Who is measured beside Latigo, unless `--only` names others. With none, Latigo always runs alone. */
  peers: readonly PeerName[]
  /** Throws if Latigo fails, or leaves the work unproven. */
  run(bench: Bench): Promise<void>
}

export interface Sizes {
  runs: number
  /** Steps in an ordinary session. */
  steps: number
  /** Steps in the long session that is resumed. */
  long: number
  files: number
  sessions: number
  logMb: number
  /** The usual sizes for `growth`: an MCP server's tools, and a command's output. */
  tools: number
  outputMb: number
  soakSteps: number
  /** Keys typed while a reply streams. */
  keys: number
  /** Steps in the terminal before the keys are typed again. */
  history: number
  idleSeconds: number
  /** Agents in a workflow. */
  children: number
  /** Runs under faults, one for each seed. */
  seeds: number
  firstSeed: number
  /** Of the gateway. */
  kills: number
  /** Its sessions at once. */
  crowd: number
  /** On the board, in the graph that is finished while things break. Here and in the next two, 0 leaves the measure out. */
  tasks: number
  /** For one slot and for eight. */
  slotTasks: number
  /** While claims are timed. */
  queued: number
  workerKills: number
  leaseSeconds: number
  /** Of the slow model. */
  replyMs: number
}

/** A row of a table. Its goal, if it has one, is to be `under` a value, or at most a `share` of the best peer's. */
export interface Figure {
  label: string
  under?: number
  share?: number
  /** The column that is judged, where Latigo is compared with itself. */
  subject?: string
}

export const THIRD = 1 / 3

export interface Bench extends Sizes {
  /** An empty folder, deleted when the part ends. */
  scratch: string
  /** Fires when the part ends, or the benchmark is stopped. */
  signal: AbortSignal
  latigo: Agent
  /** Latigo, then the peers. */
  agents: Agent[]
  /** Adds one sample. The table shows their median. */
  note(figure: Figure, agent: string, value: number): void
  fail(agent: string, error: unknown): void
}

/** Runs one round for each agent in turn, so that a noisy minute falls on all. Returns those that did not fail. */
export async function takeTurns<Entrant extends { agent: Agent }>(
  bench: Bench,
  entrants: Entrant[],
  rounds: number,
  round: (entrant: Entrant) => Promise<unknown>,
): Promise<Entrant[]> {
  const standing = new Set(entrants)
  for (let done = 0; done < rounds; done++) {
    for (const entrant of standing) {
      await round(entrant).catch((error) => {
        bench.fail(entrant.agent.name, error)
        standing.delete(entrant)
      })
    }
  }
  return [...standing]
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]]
  if (low === undefined || high === undefined) throw new Error('Nothing was measured.')
  return (low + high) / 2
}
