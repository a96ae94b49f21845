/** Full-text search over many stored sessions, timed as a whole process. */
import { rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { text } from '../../src/core/content'
import type { Fact } from '../../src/core/entry'
import type { Part } from '../part'
import { anotherTurn, chainFrom, latestLog, type Recording } from '../support/logs'
import { launch, type Seat } from '../support/process'
import { proseWriter, wordAt } from '../support/prose'
import { runShellSteps } from '../support/session'
import { flushDisk, makeProject, newSeat } from '../support/workspace'

const STEPS_IN_A_TURN = 10
const MOST_TURNS = 7
const SESSIONS_FOR_A_WORD = 3

/** The Korean word carries a particle, as it would in a sentence. */
const PLANTED = [
  { kind: 'an English word', word: 'heliotrope', sentence: 'Rename the heliotrope module.' },
  { kind: 'a two-character Korean word', word: '결제', sentence: '결제를 고쳐 주세요.' },
]

interface Stored {
  id: string
  bytes: number
  planted: (typeof PLANTED)[number] | undefined
}

function reword(fact: Fact, prose: (count: number) => string): Fact {
  if (fact.kind === 'user') return { ...fact, content: [text(prose(40))] }
  if (fact.kind === 'tool_result') return { ...fact, content: [text(prose(250))] }
  if (fact.kind !== 'assistant') return fact
  return { ...fact, parts: [text(prose(40)), ...fact.parts.filter((part) => part.type === 'call')] }
}

function storeVariations(recording: Recording, count: number): Stored[] {
  const prose = proseWriter()
  const spacing = Math.floor(count / SESSIONS_FOR_A_WORD)
  return Array.from({ length: count }, (_, index) => {
    const id = crypto.randomUUID()
    const later = Array.from({ length: index % MOST_TURNS }, () => anotherTurn(recording))
    const facts = [recording.entries, ...later].flat().map((fact) => reword(fact, prose))
    const planted = index < spacing * SESSIONS_FOR_A_WORD ? PLANTED[index % spacing] : undefined
    if (planted) facts.findLast((fact) => fact.kind === 'user')?.content.push(text(planted.sentence))
    const log = `${JSON.stringify(recording.header)}\n${chainFrom(null)(facts)}`
    writeFileSync(join(dirname(recording.path), `${id}.jsonl`), log)
    return { id, bytes: Buffer.byteLength(log), planted }
  })
}

async function find(seat: Seat, word: string, stored: Stored[]) {
  const { ms, stdout } = await launch(seat, ['sessions', 'search', word, '--json']).done
  if (!Array.isArray(JSON.parse(stdout))) throw new Error(`The search for ${word} printed no list.`)
  const found = stored.filter(({ id }) => stdout.includes(id))
  if (found.length === 0) throw new Error(`The search for ${word} found nothing.`)
  return { ms, found }
}

async function findPlanted(seat: Seat, word: string, stored: Stored[]): Promise<number> {
  const { ms, found } = await find(seat, word, stored)
  const right = found.filter(({ planted }) => planted?.word === word).length
  if (right === SESSIONS_FOR_A_WORD && right === found.length) return ms
  throw new Error(
    `The search for ${word} found ${right} of its ${SESSIONS_FOR_A_WORD} sessions, and ${found.length - right} others.`,
  )
}

export const search: Part = {
  name: 'search',
  peers: [],
  async run(bench) {
    const { scratch, latigo, sessions, runs, note } = bench
    const seat = newSeat(bench, latigo, makeProject(scratch, STEPS_IN_A_TURN))
    await runShellSteps(seat, STEPS_IN_A_TURN)
    const recording = latestLog(seat.home)
    rmSync(recording.path)
    const stored = storeVariations(recording, sessions)
    const bytes = stored.reduce((sum, session) => sum + session.bytes, 0)
    note({ label: `Logs of ${sessions.toLocaleString('en-US')} sessions, MB` }, latigo.name, bytes / 1e6)

    flushDisk()
    const common = wordAt(10)
    note({ label: 'First search, which builds the index, ms' }, latigo.name, (await find(seat, common, stored)).ms)
    flushDisk()
    for (let run = 0; run < runs; run++) {
      for (const { kind, word } of PLANTED)
        note({ label: `Search for ${kind}, ms`, under: 100 }, latigo.name, await findPlanted(seat, word, stored))
      const { ms } = await find(seat, common, stored)
      note({ label: 'Search for a word in every session, ms', under: 100 }, latigo.name, ms)
    }
  },
}
