/**
 * The sandbox keeps a command from changing an instruction file, but cannot keep it from making a new one. So while a
 * visitor's commands may be running, new ones are not loaded, and are renamed. The record outlasts a crash.
 */

import { chmodSync, lstatSync, readlinkSync, renameSync, statSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { createQueue } from '../channels/pace'
import type { Conversation } from '../conversations'
import type { Gateway } from '../ports'
import { hasInstructionName, namedInstructions, SET_ASIDE } from './instructions'

export interface Watches {
  /** Runs a command under watch. A job that it leaves stays watched. */
  during<Result>(conversation: Conversation, command: () => Result | Promise<Result>): Promise<Result>
  isPlanted(path: string): boolean
  tick(): Promise<void>
}

/** A link can be replaced, so what it points to is part of it. */
const markOf = (path: string) =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? `${path} -> ${readlinkSync(path)}` : path

export async function openWatches({ store, pool, alert }: Gateway): Promise<Watches> {
  type Row = { folder: string; known: string }
  const rows = store.query<Row>('SELECT * FROM watches')
  const watched = new Map(rows.map(({ folder, known }) => [folder, new Set<string>(JSON.parse(known))]))
  /** An entry for each command that is running, or has left a job. */
  const commands = new Set<{ session: string; cwd: string; isOver: boolean }>()
  /** One queue for all folders, since a workspace may lie within another. */
  const inTurn = createQueue()
  let isTicking = false

  async function begin(folder: string): Promise<void> {
    if (watched.has(folder)) return
    const known = (await namedInstructions(folder)).map(markOf)
    store.query('REPLACE INTO watches VALUES (?, ?)', folder, JSON.stringify(known))
    watched.set(folder, new Set(known))
  }

  async function sweep(folder: string): Promise<void> {
    for (const each of commands)
      if (each.isOver && !pool.peek(each.session)?.status().jobs.length) commands.delete(each)
    // Settled ahead of the search, so that the last one begins after the last command.
    const isLast = !commands.values().some(({ cwd }) => cwd === folder)
    const known = watched.get(folder)
    for (const path of known ? await namedInstructions(folder) : []) {
      if (known?.has(markOf(path))) continue
      const aside = `${dirname(path)}/.${basename(path)}.${crypto.randomUUID().slice(0, 8)}${SET_ASIDE}`
      // The command may have locked the folder behind it.
      chmodSync(dirname(path), statSync(dirname(path)).mode | 0o700)
      renameSync(path, aside)
      alert(`${path} appeared during a command that was not yours, and would have been obeyed. It is now ${aside}.`)
    }
    if (!isLast) return
    store.query('DELETE FROM watches WHERE folder = ?', folder)
    watched.delete(folder)
  }

  return {
    async during({ session, cwd }, command) {
      const entry = { session, cwd, isOver: false }
      commands.add(entry)
      try {
        await inTurn('', () => begin(cwd))
        return await command()
      } finally {
        entry.isOver = true
        await inTurn('', () => sweep(cwd))
      }
    },
    isPlanted: (path) =>
      watched
        .entries()
        .some(
          ([folder, known]) =>
            hasInstructionName(folder, path) &&
            !known.has(markOf(path)) &&
            lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false,
        ),
    async tick() {
      if (isTicking) return
      isTicking = true
      try {
        for (const folder of [...watched.keys()]) await inTurn('', () => sweep(folder))
      } finally {
        isTicking = false
      }
    },
  }
}
