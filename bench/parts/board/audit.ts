/** Three witnesses must agree: the board's events, the remote's commits and the model's record. */
import type { BoardTask, TaskEvent } from '../../../src/core/board'
import type { Run } from './chores'
import { git } from './site'

export interface Evidence {
  graph: { id: string; after: string[] }[]
  tasks: BoardTask[]
  events: TaskEvent[]
  runs: Run[]
  remote: string
  /** What the frozen worker had pushed. */
  stale: { task: string; attempt: number; commit: string }
}

/** Throws at the first task of which they tell different stories. */
export function audit({ graph, tasks, events, runs, remote, stale }: Evidence): void {
  const accepted = new Map<string, { seq: number; commit: string; mark: string }>()
  for (const { id, after } of graph) {
    const fault = (what: string) => new Error(`Task ${id} ${what}.`)
    const own = events.filter(({ task }) => task === id)
    const [done, ...again] = own.filter(({ state }) => state === 'done')
    const work = tasks.find((task) => task.id === id)?.work
    if (!done || !work || again.length > 0 || own.at(-1) !== done) throw fault('was not done exactly once')
    const starts = own.filter(({ state }) => state === 'running')
    if (starts.some((start, at) => start.attempt !== at + 1 || own[own.indexOf(start) - 1]?.state !== 'ready'))
      throw fault('was claimed while it was not ready')
    if (!work.branch.endsWith(`${id}-${starts.length}`) || (id === stale.task && work.commit === stale.commit))
      throw fault("has a stale worker's result")
    if (git(remote, 'rev-parse', `refs/heads/${work.branch}`) !== work.commit) throw fault('is not on the remote')

    const mark = git(remote, 'show', `${work.commit}:${id}.txt`)
    const [run, ...later] = runs.filter(({ task, attempt }) => task === id && attempt >= starts.length)
    if (run?.mark !== mark || later.length > 0) throw fault("does not hold what its last attempt's one run wrote")
    for (const [at, name] of after.entries()) {
      const dependency = accepted.get(name)
      if (!dependency || starts.some(({ seq }) => seq < dependency.seq)) throw fault(`began before ${name} was done`)
      if (run.found[at] !== dependency.mark || git(remote, 'rev-list', '-1', dependency.commit, '--not', work.commit))
        throw fault(`is not on top of ${name}`)
    }
    accepted.set(id, { seq: done.seq, commit: work.commit, mark })
  }
}
