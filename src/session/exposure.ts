/** Whose text, besides the owner's, a session and its children have been given. A fold over their logs. */
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { callsOf, type ToolCall, textOf } from '../core/content'
import type { Entry } from '../core/entry'
import { isInside } from '../core/text'
import { childPlace, storedChildren } from './children'
import type { SessionPlace } from './place'
import { entriesForward } from './read'

/** `program` is an agent that is not Latigo's. `files` are any but its own and its memory's. */
type Exposure = 'stranger' | 'schedule' | 'webhook' | 'web' | 'mcp' | 'recall' | 'program' | 'files'

const FETCHES = /\b(curl|wget|lynx|w3m|gh|glab|ssh)\s|\bhttps?:\/\//
const READS_THE_PAST = /\blatigo\s+sessions\b|\.(latigo|claude)\/(history|projects(?!\/[^/\s]+\/memory\b))/

/** By the call and not its result, so that it is known before the text can have any effect. */
function ofCall({ name, input }: ToolCall, place: SessionPlace): Exposure[] {
  if (/^Web(Fetch|Search)$/.test(name)) return ['web']
  if (/^mcp__|McpResource/.test(name)) return ['mcp']
  if (/^(Session|Memory)Search$/.test(name)) return ['recall']
  // Anyone's jobs are listed, with their prompts.
  if (name === 'CronList') return ['schedule']
  if (typeof input.command === 'string')
    return [
      'files',
      ...(FETCHES.test(input.command) ? (['web'] as const) : []),
      ...(READS_THE_PAST.test(input.command) ? (['recall'] as const) : []),
    ]
  if (!/^(Read|Grep|Glob)$/.test(name)) return []
  const [path, project] = [String(input.file_path ?? input.path), dirname(place.log)]
  if (!path.includes('..') && (isInside(place.folder, path) || isInside(`${project}/memory`, path))) return []
  return [isInside(dirname(project), path) || READS_THE_PAST.test(path) ? 'recall' : 'files']
}

function ofEntry(entry: Entry, place: SessionPlace): Exposure[] {
  if (entry.kind === 'user') {
    if (entry.origin !== 'owner' && entry.origin !== 'agent') return [entry.origin]
    return textOf(entry.content).startsWith('/mcp__') ? ['mcp'] : []
  }
  if (entry.kind === 'notice') return entry.topic === 'attachment' ? ['files'] : []
  if (entry.kind !== 'assistant') return []
  return [...callsOf(entry.parts).flatMap((call) => ofCall(call, place)), ...(entry.searches ? (['web'] as const) : [])]
}

/** Each call reads only what is new. Nothing takes an exposure back, since a summary or a file can carry the text on. */
export function exposureReader(place: SessionPlace): () => ReadonlySet<Exposure> {
  const found = new Set<Exposure>()
  const positions = new Map<string, number>()
  return () => {
    const children = storedChildren(place)
    if (children.some(({ guest }) => guest)) found.add('program')
    for (const log of [place.log, ...children.map(({ id }) => childPlace(place, id).log)].filter(existsSync))
      for (const { entry, end } of entriesForward(log, positions.get(log))) {
        for (const each of ofEntry(entry, place)) found.add(each)
        positions.set(log, end)
      }
    return found
  }
}
