/** What `latigo gateway memory` does. It works on the database, so the daemon need not be running. */

import { UserError } from '../../core/errors'
import { localIso } from '../../core/text'
import { loadMemoryKit, type SessionOptions } from '../../runtime'
import { agentNamed, readConfig, withOwnVariables } from '../configuration'
import { openDatabase } from '../database'
import { consolidate, lockMemory } from './consolidate'
import { restore } from './files'
import { type Note, notesWhere } from './notes'
import type { Desk } from './ports'
import { accept, skillNamed, skillsOf } from './skills'

const MOST_LISTED = 200

function lockedFor(desk: Desk): Disposable {
  const lock = lockMemory(desk)
  if (!lock) throw new UserError('A consolidation is running. Try again when it has ended.')
  return lock
}

function describe({ id, time, state, files, origin, exposure, session, text }: Note): string {
  const fate = state === 'promoted' ? `promoted to ${files.join(', ')}` : state
  const source = `from ${origin}${exposure.length > 0 ? ` (exposed to ${exposure.join(', ')})` : ''} in session ${session}`
  return `#${id} ${localIso(new Date(time)).slice(0, 16)} ${fate}, ${source}\n${text.replace(/^/gm, '  ')}`
}

/** Each method returns the lines to print. */
export async function openMemoryCommands(given: SessionOptions, agent: string) {
  const env = withOwnVariables(given.env)
  const config = readConfig(env, ['agents', 'memory'])
  agentNamed(config, agent)
  const store = openDatabase(env)
  const [launch] = store.query<{ cwd: string; model: string | null }>('SELECT cwd, model FROM launch')
  const base = { ...given, env, cwd: launch?.cwd ?? given.cwd, model: given.model ?? launch?.model ?? undefined }
  const desk: Desk = { env, config, store, base, kit: await loadMemoryKit() }
  return {
    [Symbol.dispose]: store.close,
    notes(asJson: boolean): string[] {
      if (asJson) return [JSON.stringify(notesWhere(desk, 'agent = ? ORDER BY id', agent))]
      const notes = notesWhere(desk, `agent = ? ORDER BY id DESC LIMIT ${MOST_LISTED}`, agent).reverse()
      return notes.length > 0 ? notes.map(describe) : [`${agent} has no notes.`]
    },
    async consolidate(): Promise<string[]> {
      using _ = lockedFor(desk)
      const { status, detail, proposed = [] } = await consolidate(desk, agent, new AbortController().signal)
      if (status !== 'merged' && status !== 'idle') throw new UserError(detail)
      return [detail, ...proposed.map((name) => `It proposes the skill ${name}.`)]
    },
    restore(): string[] {
      using _ = lockedFor(desk)
      return [`Restored ${restore(desk, agent).join(', ')}. To undo that, run this again.`]
    },
    skills(name: string | undefined): string[] {
      if (name) return [skillNamed(desk, agent, name).text.trimEnd()]
      const lines = skillsOf(desk, agent).map(({ name, state, notes }) => `${name}: ${state}, from notes ${notes}`)
      return lines.length > 0 ? lines : [`${agent} has proposed no skills.`]
    },
    accept: (name: string): string[] => [`Installed in ${accept(desk, agent, name)}.`],
  }
}
