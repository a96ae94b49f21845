import { appendFileSync, closeSync, existsSync, fdatasyncSync, mkdirSync, openSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Conversation } from '../core/conversation'
import type { Fact, Stamp } from '../core/entry'
import { messageOf, UserError } from '../core/errors'
import { count } from '../core/text'
import { emptyConversation, fold } from './fold'
import { headerLine, type ParsedLog, parseLog } from './format'

export interface Log {
  conversation: Conversation
  /** What was found damaged on opening, if anything: a message for the user, and the facts that settle it. */
  recovery: { message: string; facts: Fact[] } | undefined
  /** Writes the fact, then folds it in. Once this returns, it survives the death of the process. */
  append<F extends Fact>(fact: F): F & Stamp
  /** Makes what was appended survive a power cut too. */
  sync(): void
  close(): void
}

function recoveryFrom({ damaged, hasNewGap }: ParsedLog, path: string): Log['recovery'] {
  if (damaged.length === 0) return undefined
  const where = `line ${damaged.slice(0, 10).join(', ')}${damaged.length > 10 ? ', …' : ''}`
  const repair: Fact[] = hasNewGap ? [{ kind: 'repair', reason: 'damaged log' }] : []
  return {
    message: `Recovered the session, but for ${count(damaged.length, 'damaged line')} (${where} of ${path}). The file keeps what was there.`,
    facts: [...repair, { kind: 'damage', lines: damaged }],
  }
}

function readLog(path: string): string {
  try {
    return existsSync(path) ? readFileSync(path, 'utf8') : ''
  } catch (error) {
    throw new UserError(`Cannot read the session log ${path}: ${messageOf(error)}`, 'session')
  }
}

const cannotWrite = (path: string, error: unknown) =>
  new UserError(
    `Cannot write the session log ${path}: ${messageOf(error)}. Mend that, or set LATIGO_HOME to another folder.`,
  )

/** Nothing is created until the first entry, and nothing written is ever changed. */
export function openLog(path: string, id: string, cwd: string): Log {
  const source = readLog(path)
  const parsed = parseLog(source, path)
  const conversation = emptyConversation()
  for (const entry of parsed.branch) fold(conversation, entry)
  // What was lost may have been the record of their start.
  if (parsed.hasNewGap) for (const open of conversation.open) open.started = true

  let head = parsed.branch.at(-1)?.id ?? null
  let lead = (source === '' || source.endsWith('\n') ? '' : '\n') + (parsed.hasHeader ? '' : headerLine(id, cwd))
  let fd: number | undefined

  function write(line: string): void {
    try {
      if (fd === undefined) {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
        fd = openSync(path, 'a', 0o600)
      }
      appendFileSync(fd, `${lead}${line}\n`)
      lead = ''
    } catch (error) {
      lead = `\n${lead.trimStart()}` // Part of the line may have been written.
      throw cannotWrite(path, error)
    }
  }

  return {
    conversation,
    recovery: recoveryFrom(parsed, path),
    append(fact) {
      const entry = { id: crypto.randomUUID(), parent: head, time: new Date().toISOString(), ...fact }
      write(JSON.stringify(entry))
      head = entry.id
      fold(conversation, entry)
      return entry
    },
    sync() {
      try {
        if (fd !== undefined) fdatasyncSync(fd)
      } catch (error) {
        throw cannotWrite(path, error)
      }
    },
    close() {
      if (fd !== undefined) closeSync(fd)
      fd = undefined
    },
  }
}
