/** The live branch in Claude Code's transcript format, for scripts that parse it. It is a copy, and is never read back. */
import { appendFileSync, mkdirSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { version } from '../../package.json'
import { type JsonObject, markedText } from '../core/content'
import type { Entry, ToolResult } from '../core/entry'
import { messageOf } from '../core/errors'
import { NO_USAGE } from '../core/ledger'
import { blockShape, messageShape, stopReasonOf } from '../core/shapes'
import { readJsonFile } from './json-file'
import type { Log } from './log'
import type { SessionPlace } from './place'

const VERSION = 1

/** How far the view has got. Kept beside it, so that a resume adds only what is new. */
interface Cursor {
  entry: string
  uuid: string | null
  bytes: number
}

const user = (content: unknown, more?: JsonObject) => ({ type: 'user', message: { role: 'user', content }, ...more })

/** The log keeps no `details`, so this is as much of them as the view and the text tell. */
function structured({ view, isError }: ToolResult, text: string): JsonObject | undefined {
  if (isError) return undefined
  if (view?.type === 'diff') return { filePath: view.path, structuredPatch: view.hunks }
  return view?.type === 'shell' ? { stdout: text, stderr: '', interrupted: false, isImage: false } : undefined
}

function recordsOf(entry: Entry): JsonObject[] {
  switch (entry.kind) {
    case 'user':
      return [user(markedText(entry.content))]
    case 'notice':
      return [{ type: 'attachment', attachment: { type: entry.topic, content: entry.text } }]
    case 'assistant':
      return entry.parts.map((part) => ({
        type: 'assistant',
        message: {
          ...messageShape(
            `msg_${entry.id.replaceAll('-', '')}`,
            entry.model,
            [blockShape(part)],
            entry.usage ?? NO_USAGE,
          ),
          stop_reason: stopReasonOf(entry),
        },
        requestId: entry.id,
      }))
    case 'tool_result': {
      const content = markedText(entry.content)
      const block = { type: 'tool_result', tool_use_id: entry.callId, content, is_error: entry.isError }
      return [user([block], { toolUseResult: structured(entry, content) ?? content })]
    }
    case 'compact': {
      if (!entry.state) return []
      const trigger = entry.trigger === 'manual' ? 'manual' : 'auto'
      const compactMetadata = { trigger, preTokens: entry.before, postTokens: entry.after }
      const summary = entry.summary ? [user(entry.summary, { isCompactSummary: true })] : []
      return [{ type: 'system', subtype: 'compact_boundary', compactMetadata }, ...summary]
    }
    case 'turn_end':
      return entry.outcome.reason === 'interrupted'
        ? [user([{ type: 'text', text: '[Request interrupted by user]' }])]
        : []
    default:
      return []
  }
}

/** Returns a function that brings the view up to date and gives its path. The file appears with the first entry. */
export function claudeView(log: Log, place: SessionPlace, cwd: string, warn: (message: string) => void): () => string {
  const path = join(place.folder, 'transcript', `${place.id}.jsonl`)
  const cursorFile = join(dirname(path), 'cursor.json')
  const shared = { isSidechain: false, sessionId: place.id, cwd, version, userType: 'external', entrypoint: 'cli' }

  function readCursor(): Cursor | undefined {
    const stored = readJsonFile(cursorFile)
    const size = statSync(path, { throwIfNoEntry: false })?.size
    return stored.version === VERSION && stored.bytes === size ? (stored as JsonObject & Cursor) : undefined
  }

  function update(): void {
    const stored = readCursor()
    const fresh: Entry[] = []
    // It stays undefined after a rewind, which leaves the cursor on a dead branch.
    let cursor: Cursor | undefined
    for (const entry of log.history()) {
      if (entry.id === stored?.entry) cursor = stored
      if (cursor) break
      fresh.push(entry)
    }
    const [newest] = fresh
    if (!newest) return

    let uuid = cursor?.uuid ?? null
    const lines = fresh.reverse().flatMap((entry) =>
      recordsOf(entry).map((record, at) => {
        const link = record.type === 'system' ? { parentUuid: null, logicalParentUuid: uuid } : { parentUuid: uuid }
        uuid = at === 0 ? entry.id : crypto.randomUUID()
        return `${JSON.stringify({ ...link, ...shared, ...record, uuid, timestamp: entry.time })}\n`
      }),
    )
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    const write = cursor ? appendFileSync : writeFileSync
    write(path, lines.join(''), { mode: 0o600 })
    writeFileSync(cursorFile, JSON.stringify({ version: VERSION, entry: newest.id, uuid, bytes: statSync(path).size }))
  }

  return () => {
    try {
      update()
    } catch (error) {
      warn(`The transcript for hooks and the status line is out of date: ${messageOf(error)}`)
    }
    return path
  }
}
