/** The first pass over a transcript: how its records link up and where each lies, without holding their content. */
import { itemsOf, type JsonObject, objectOf } from '../../core/content'
import { isBlank } from '../../core/text'
import { linesForward } from '../../host/lines'
import { blocksOf, parseRecord, queuedPromptOf, stringOf, timeOf, titleOf } from './record'

/** One reply: a record for each of its blocks, and every record that answers each of its calls. */
export interface Step {
  blocks: Link[]
  results: Map<string, Link[]>
}

interface Preserved {
  anchor: string | undefined
  uuids: string[]
  /** With `tail`, the older way to name them. */
  head: string | undefined
  tail: string | undefined
}

export interface Link {
  uuid: string
  parent: string | undefined
  /** The record ahead of it in the file. */
  previous: Link | undefined
  role: 'input' | 'reply' | 'boundary' | 'other'
  /** In bytes. */
  start: number
  end: number
  time: string | undefined
  /** The step that it is a block of, or holds results for. */
  step?: Step | undefined
  /** What a compaction's boundary keeps in the context. */
  preserved?: Preserved
}

export interface Survey {
  /** In the order of the file. Sidechains are left out. */
  links: Map<string, Link>
  /** The last message that was not injected. */
  leaf?: Link
  sessionId?: string | undefined
  cwd?: string | undefined
  name?: string | undefined
  records: number
  sidechainRecords: number
  brokenLines: number
}

/** The vendor's request logs have a `message` too, so only these types are ever read for content. */
function roleOf(record: JsonObject): Link['role'] {
  if (record.type === 'assistant') return 'reply'
  if (record.type === 'user' || queuedPromptOf(record)) return 'input'
  return record.type === 'system' && record.subtype === 'compact_boundary' ? 'boundary' : 'other'
}

function preservedBy(boundary: JsonObject): Preserved {
  const { preservedMessages, preservedSegment } = objectOf(boundary.compactMetadata)
  const [messages, segment] = [objectOf(preservedMessages), objectOf(preservedSegment)]
  const uuids = itemsOf(messages.uuids).filter((uuid) => typeof uuid === 'string')
  return {
    anchor: stringOf(messages.anchorUuid ?? segment.anchorUuid),
    uuids,
    head: stringOf(segment.headUuid),
    tail: uuids.at(-1) ?? stringOf(segment.tailUuid),
  }
}

/** Groups records as they come. A gateway may repeat message ids and call ids, so each means its latest use. */
function stepGrouper(): (link: Link, record: JsonObject) => void {
  const byMessage = new Map<string, Step>()
  const byCall = new Map<unknown, Step>()
  return (link, record) => {
    if (link.role === 'reply') {
      const id = `${objectOf(record.message).id ?? link.uuid} ${record.requestId}`
      const step: Step = (record.apiBlockIndex !== 0 && byMessage.get(id)) || { blocks: [], results: new Map() }
      byMessage.set(id, step)
      step.blocks.push(link)
      link.step = step
      for (const block of blocksOf(record)) if (block.type === 'tool_use') byCall.set(block.id, step)
    } else if (link.role === 'input') {
      for (const { tool_use_id: id } of blocksOf(record)) {
        if (typeof id !== 'string') continue
        const step = byCall.get(id)
        step?.results.set(id, [...(step.results.get(id) ?? []), link])
        link.step ??= step
      }
      if (!link.step && record.type === 'user' && !record.isMeta) byMessage.clear()
    }
  }
}

export function surveyTranscript(path: string): Survey {
  const survey: Survey = { links: new Map(), records: 0, sidechainRecords: 0, brokenLines: 0 }
  const group = stepGrouper()
  let previous: Link | undefined
  for (const { text, start, end } of linesForward(path)) {
    const record = parseRecord(text)
    if (!record) {
      if (!isBlank(text)) survey.brokenLines++
      continue
    }
    survey.sessionId = stringOf(record.sessionId) ?? survey.sessionId
    survey.name = titleOf(record) ?? survey.name
    if (record.sessionId) survey.records++
    if (record.isSidechain) survey.sidechainRecords++
    const uuid = stringOf(record.uuid)
    if (!uuid || record.isSidechain || survey.links.has(uuid)) continue

    const role = roleOf(record)
    const parent = stringOf(role === 'boundary' ? record.logicalParentUuid : record.parentUuid)
    const link: Link = { uuid, parent, previous, role, start, end, time: timeOf(record) }
    if (role === 'boundary') link.preserved = preservedBy(record)
    group(link, record)
    survey.links.set(uuid, link)
    survey.cwd ??= stringOf(record.cwd) // Later ones follow `cd`.
    if ((role === 'input' || role === 'reply') && !record.isMeta) survey.leaf = link
    previous = link
  }
  return survey
}
