/** Merges the notes that are the owner's alone into the memory files. The model is shown no other note. */

import { closeSync, openSync } from 'node:fs'
import { messageOf, UserError } from '../../core/errors'
import { count, localIso } from '../../core/text'
import { tryLock } from '../../host/lock'
import { namesIn } from '../../host/paths'
import { gatewayPath } from '../database'
import { askToMerge } from './ask'
import { type MemoryFile, memoryFiles, replaceFiles } from './files'
import { type Note, notesWhere } from './notes'
import { DAY_MS, type Desk, memoryFolderOf } from './ports'
import { type Rewrite, readRewrite } from './rewrite'
import { propose, skillsOf } from './skills'

const MOST_NOTES = 50
const MOST_CHARACTERS = 60_000
/** The only bound on a model whose prices are unknown. */
const MOST_CALLS_IN_A_DAY = 12

export interface Report {
  status: 'idle' | 'merged' | 'rejected' | 'failed' | 'unaffordable'
  detail: string
  /** The names of the skills that it proposed. */
  proposed?: string[]
}

/** One at a time, across processes. Undefined if another is running. */
export function lockMemory({ env }: Desk): Disposable | undefined {
  const fd = openSync(gatewayPath(env, 'memory.lock'), 'a', 0o600)
  if (tryLock(fd)) return { [Symbol.dispose]: () => closeSync(fd) }
  closeSync(fd)
  return undefined
}

function overBudget({ store, config }: Desk): string | undefined {
  const [{ cost, calls }] = store.query(
    'SELECT total(cost) AS cost, total(calls) AS calls FROM consolidations WHERE time > ?',
    Date.now() - DAY_MS,
  ) as [{ cost: number; calls: number }]
  const { dailyBudgetUsd } = config.memory
  if (cost >= dailyBudgetUsd)
    return `The last 24 hours have used up memory.dailyBudgetUsd, which is $${dailyBudgetUsd}.`
  return calls >= MOST_CALLS_IN_A_DAY ? `The last 24 hours have had ${calls} calls, which is the limit.` : undefined
}

function fitting(files: readonly MemoryFile[]): MemoryFile[] {
  let room = MOST_CHARACTERS
  return files.filter(({ text }) => {
    const fits = text.length <= room
    if (fits) room -= text.length
    return fits
  })
}

/** A topic that the index does not name would be found only by chance. */
function contentsOf({ kit }: Desk, { files }: Rewrite, now: readonly MemoryFile[]): Map<string, string> {
  const contents = new Map(files.map(({ name, content }) => [name, content.trim()]))
  const index = contents.get(kit.INDEX) ?? now.find(({ name }) => name === kit.INDEX)?.text ?? ''
  const unlisted = files.filter(({ name }) => name !== kit.INDEX && !index.includes(name))
  const lines = unlisted.map(({ name }) => `- [${name.slice(0, -3)}](${name})`)
  if (lines.length > 0) contents.set(kit.INDEX, [index, ...lines].join('\n').trim())
  return contents
}

function apply(desk: Desk, agent: string, id: number, notes: Note[], shown: MemoryFile[], reply: string): Report {
  const [now, names] = [memoryFiles(desk, agent), namesIn(memoryFolderOf(desk, agent))]
  const rewrite = readRewrite(reply, shown)
  const contents = contentsOf(desk, rewrite, now)
  const textIn = (files: MemoryFile[], name: string) => files.find((each) => each.name === name)?.text
  for (const name of contents.keys()) {
    if (names.some((each) => each.toLowerCase() === name.toLowerCase()) && textIn(shown, name) === undefined)
      throw new UserError(`It would replace ${name}, which it has not read.`)
    if (textIn(now, name) !== textIn(shown, name)) throw new UserError(`${name} was changed meanwhile.`)
  }
  const version = [...contents].map(([name, text]) => [name, Buffer.from(`${text}\n`).toString('base64')])
  if (version.length > 0) replaceFiles(desk, agent, id, Object.fromEntries(version))
  return desk.store.atomically(() => {
    for (const note of notes) {
      const files = rewrite.files.filter((file) => file.notes.includes(note.id)).map(({ name }) => name)
      const values = [files.length > 0 ? 'promoted' : 'passed', id, JSON.stringify(files), note.id]
      desk.store.query('UPDATE notes SET state = ?, consolidation = ?, files = ? WHERE id = ?', ...values)
    }
    const proposed = rewrite.skills.filter((skill) => propose(desk, agent, skill)).map(({ name }) => name)
    const changed = [...contents.keys()].join(', ') || 'nothing'
    return { status: 'merged', detail: `Read ${count(notes.length, 'note')}, and changed ${changed}.`, proposed }
  })
}

async function attempt(desk: Desk, agent: string, id: number, notes: Note[], stop: AbortSignal): Promise<Report> {
  const { store } = desk
  const files = memoryFiles(desk, agent)
  const shown = fitting(files)
  const material = {
    files: shown.map(({ name, text }) => ({ name, content: text })),
    unshown: files.filter((file) => !shown.includes(file)).map(({ name }) => name),
    skills: skillsOf(desk, agent).map(({ name }) => name),
    notes: notes.map(({ id, time, text }) => ({ id, date: localIso(new Date(time)).slice(0, 10), text })),
  }
  store.query('UPDATE consolidations SET calls = 1 WHERE id = ?', id)
  const { text, cost, problem } = await askToMerge(desk, agent, material, stop)
  store.query('UPDATE consolidations SET cost = ? WHERE id = ?', cost, id)
  if (problem) return { status: 'failed', detail: problem }
  try {
    return apply(desk, agent, id, notes, shown, text)
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    for (const note of notes) store.query("UPDATE notes SET state = 'tried' WHERE id = ?", note.id)
    return { status: 'rejected', detail: `The rewrite was rejected, and memory is as it was. ${error.message}` }
  }
}

/** For the holder of the lock. */
export async function consolidate(desk: Desk, agent: string, stop: AbortSignal): Promise<Report> {
  const { store } = desk
  // New ones first, so that those of a rejected rewrite cannot crowd them out.
  const condition = `agent = ? AND state IN ('new', 'tried') ORDER BY state, id LIMIT ${MOST_NOTES}`
  const notes = notesWhere(desk, condition, agent).sort((a, b) => a.id - b.id)
  if (notes.length === 0) return { status: 'idle', detail: 'No note is waiting, so no model was asked.' }
  const [{ id }] = store.query(
    "INSERT INTO consolidations (agent, status, detail, time) VALUES (?, 'started', '', ?) RETURNING id",
    ...[agent, Date.now()],
  ) as [{ id: number }]
  const excess = overBudget(desk)
  const report: Report = excess
    ? { status: 'unaffordable', detail: excess }
    : await attempt(desk, agent, id, notes, stop).catch((error) => ({ status: 'failed', detail: messageOf(error) }))
  store.query('UPDATE consolidations SET status = ?, detail = ? WHERE id = ?', report.status, report.detail, id)
  return report
}
