/** Long sessions: one that every agent runs and resumes, and a huge log whose last compaction is near its end. */
import { appendFileSync, statSync } from 'node:fs'
import { basename } from 'node:path'
import { text } from '../../src/core/content'
import type { Compact } from '../../src/core/entry'
import { type Bench, median, type Part, THIRD, takeTurns } from '../part'
import { PEER_NAMES } from '../support/agents'
import { anotherTurn, chainFrom, latestLog, type Recording } from '../support/logs'
import { MIB } from '../support/memory'
import { launch, type Seat } from '../support/process'
import { runSession, runShellSteps } from '../support/session'
import { commitAll, flushDisk, makeProject, newSeat, proofOf } from '../support/workspace'

const SUMMARY = 'So far, the same files were read many times over.'

async function longRound({ steps, long, note }: Bench, seat: Seat): Promise<void> {
  const { stepMs, memoryBytes } = await runShellSteps(seat, long)
  note({ label: `Shell step near step ${long}, ms`, share: 0.5 }, seat.agent.name, median(stepMs.slice(-steps)))
  note({ label: `${long} shell steps, peak MiB`, share: 0.5 }, seat.agent.name, memoryBytes / MIB)
}

async function resumeRound({ long, note }: Bench, seat: Seat): Promise<void> {
  const { first, startMs } = await runSession(seat, [], { resume: true })
  const sent = JSON.stringify(first.messages)
  if (first.messages.length < 2 * long || ![0, long - 1].every((step) => sent.includes(proofOf(step))))
    throw new Error(`It resumed without its ${long} steps, in ${first.messages.length} messages.`)
  note({ label: `Resume ${long} steps to first request, ms`, share: THIRD }, seat.agent.name, startMs)
}

function compactionOf({ entries }: Recording): Compact {
  const epoch = entries.find((entry) => entry.kind === 'epoch')
  if (!epoch) throw new Error('Its log has no epoch.')
  const notices = entries.filter((entry) => entry.kind === 'notice').map((notice) => [notice.topic, notice.text])
  return {
    kind: 'compact',
    stage: 'summary',
    trigger: 'manual',
    before: 0,
    after: 0,
    dropped: [],
    droppedInAll: 0,
    state: {
      epoch,
      messages: [{ kind: 'user', origin: 'owner', content: [text(SUMMARY)] }],
      notices: Object.fromEntries(notices),
      todos: [],
    },
  }
}

async function grow(recording: Recording, bytes: number): Promise<void> {
  const lines = chainFrom(recording.entries.at(-1)?.id ?? null)
  while (statSync(recording.path).size < bytes) {
    appendFileSync(recording.path, lines(anotherTurn(recording)))
    await new Promise(setImmediate) // Lets Ctrl-C in.
  }
  appendFileSync(recording.path, lines([compactionOf(recording), ...anotherTurn(recording)]))
}

async function hugeLog(bench: Bench): Promise<void> {
  const { scratch, latigo, steps, logMb, runs, note } = bench
  const seat = newSeat(bench, latigo, makeProject(scratch, steps))
  await runShellSteps(seat, steps)
  const recording = latestLog(seat.home)
  await grow(recording, logMb * 1e6)
  flushDisk()

  const log = `${logMb.toLocaleString('en-US')} MB log`
  for (let run = 0; run < runs; run++) {
    const { first, startMs, memoryBytes } = await runSession(seat, [], { resume: true })
    const sent = JSON.stringify(first.messages)
    if (!sent.includes(SUMMARY) || sent.split(proofOf(steps - 1)).length !== 2)
      throw new Error('It did not resume with the summary and the one turn after it.')
    note({ label: `${log}: \`--continue\` to first request, ms`, under: 3000 }, latigo.name, startMs)
    note({ label: `${log}: peak memory, MB`, under: 300 }, latigo.name, memoryBytes / 1e6)

    const { ms, stdout } = await launch(seat, ['sessions', 'list', '--json']).done
    if (!stdout.includes(basename(recording.path, '.jsonl'))) throw new Error('It did not list the session.')
    note({ label: `${log}: \`sessions list\`, ms`, under: 100 }, latigo.name, ms)
  }
}

export const resume: Part = {
  name: 'resume',
  peers: PEER_NAMES,
  async run(bench) {
    const seats = bench.agents.map((agent) => {
      const project = makeProject(bench.scratch, bench.long)
      commitAll(project)
      return newSeat(bench, agent, project)
    })
    const finished = await takeTurns(bench, seats, 1, (seat) => longRound(bench, seat))
    await takeTurns(bench, finished, bench.runs, (seat) => resumeRound(bench, seat))
    await hugeLog(bench)
  },
}
