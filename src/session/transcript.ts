/** A session's live branch as people read it. The terminal's view and both exports are drawn from this. */

import { stripVTControlCharacters } from 'node:util'
import { AGENT_TOOL } from '../core/agent'
import { agentTitle } from '../core/agent-text'
import type { Changes } from '../core/change'
import { compactionLine } from '../core/compaction'
import { type Content, callsOf, filesOf, type JsonObject, textOf } from '../core/content'
import type { Entry } from '../core/entry'
import { UserError } from '../core/errors'
import { costText } from '../core/ledger'
import type { Mask } from '../core/mask'
import type { Decision } from '../core/permission'
import { receiptLines } from '../core/receipt'
import { count, formatBytes, isBlank, listOf, oneLine } from '../core/text'
import { diffsIn, diffTitle, hunkLines } from '../core/view'
import { noticeBody } from '../core/waking'
import { describe } from './catalog'
import { childCosts, findChild, recentChildren } from './child-logs'
import { childPlace } from './children'
import type { SessionPlace } from './place'
import { entriesBackward, readBranch } from './read'
import { spendingOf } from './spending'
import { problemWith } from './summary'

export interface CallBlock {
  type: 'call'
  tool: string
  /** The command or the path, on one line. */
  subject: string
  /** A line for each field. */
  input: string
  decision?: Decision
  /** Such as "exit code 1". Missing if all went well. */
  trouble?: string | undefined
  output?: string
  diffs?: { path: string; lines: string[] }[]
  /** By name alone, since such a file may be a secret that the model never saw. */
  changed: string[]
}

export type Block =
  | { type: 'prompt'; number: number; time: string; text: string }
  | { type: 'reply' | 'note'; text: string }
  | { type: 'receipt'; lines: string[] }
  | CallBlock

export interface Transcript {
  title: string
  facts: [label: string, value: string][]
  blocks: Block[]
}

const SUBJECTS = ['command', 'pattern', 'query']
const NAMES_SHOWN = 20
/** A child's changes are logged under its id and that of its own call. */
const RELAYED = /^(a[\da-f]{11}):/

const plain = (text: string) => text.replaceAll('\r\n', '\n').trimEnd()
const note = (text: string): Block[] => [{ type: 'note', text }]

const contentText = (content: Content[]) =>
  plain(content.map((part) => (part.type === 'text' ? part.text : `[image, ${formatBytes(part.bytes)}]`)).join('\n'))

const names = (paths: string[]) => listOf(paths, NAMES_SHOWN)

function changeLines({ files, gaps = [], uncertain }: Changes): string[] {
  const doubt = uncertain ? ' (perhaps not by the agent)' : ''
  const byVerb = Map.groupBy(files, ({ before, after }) => (!before ? 'Created' : after ? 'Changed' : 'Deleted'))
  return [
    ...[...byVerb].map(([verb, group]) => `${verb} ${names(group.map(({ path }) => path))}${doubt}`),
    ...gaps.map(({ path, reason }) => `Undo does not cover ${path}: ${reason}`),
  ]
}

function newCall(tool: string, input: JsonObject): CallBlock {
  const subject = (tool === AGENT_TOOL ? ['description'] : SUBJECTS)
    .map((key) => input[key])
    .find((value) => typeof value === 'string')
  const fields = Object.entries(input).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? plain(value) : JSON.stringify(value)}`,
  )
  return {
    type: 'call',
    tool,
    subject: oneLine(subject ?? filesOf({ name: tool, input }).join(', '), 160),
    input: fields.join('\n'),
    changed: [],
  }
}

/** What is said of an entry that is no part of the conversation. */
function remarksOn(entry: Entry): Block[] {
  switch (entry.kind) {
    case 'notice': {
      if (entry.topic === 'agent' && entry.label)
        return [{ ...newCall('Received', {}), subject: entry.label, output: noticeBody(entry) }]
      if (!entry.shell) return []
      const { command, exitCode, output } = entry.shell
      const trouble = exitCode === null ? 'did not finish' : exitCode ? `exit code ${exitCode}` : undefined
      return [{ ...newCall('!', { command }), trouble, output }]
    }
    case 'compact':
      return note([compactionLine(entry), ...(entry.summary ? [entry.summary] : [])].join('\n'))
    case 'rewind':
      return note('The conversation was rewound to here. The log keeps what followed.')
    case 'undo':
    case 'redo': {
      const what = entry.files.length > 0 ? `: ${names(entry.files.map(({ path }) => path))}` : '.'
      return note(`${entry.kind === 'undo' ? 'Undo' : 'Redo'} changed ${count(entry.files.length, 'file')}${what}`)
    }
    case 'damage':
      return note(`Before this point, ${count(entry.offsets.length, 'line')} of the log could not be read.`)
    case 'changes': {
      const child = RELAYED.exec(entry.callId ?? '')?.[1]
      return changeLines(entry).flatMap((line) => note(child ? `Agent ${child}: ${line}` : line))
    }
    case 'turn_end': {
      const { outcome, receipt } = entry
      const lines = receipt ? receiptLines(receipt) : []
      const why = 'message' in outcome ? `stopped: ${outcome.message}` : 'was interrupted.'
      const ending = outcome.reason === 'completed' ? [] : note(`The turn ${why}`)
      return lines.length > 0 ? [...ending, { type: 'receipt', lines }] : ending
    }
    default:
      return []
  }
}

function blocksOf(branch: Entry[]): Block[] {
  const blocks: Block[] = []
  const calls = new Map<string, CallBlock>()
  let prompts = 0
  function addCall(id: string, call: CallBlock): CallBlock {
    calls.set(id, call)
    blocks.push(call)
    return call
  }
  // The reply that made a call may have been lost to damage.
  const callFor = (id: string, tool = 'Unknown') => calls.get(id) ?? addCall(id, newCall(tool, {}))

  for (const [index, entry] of branch.entries()) {
    // A redo goes forward again by way of a rewind, which leaves nothing out.
    if (entry.kind === 'rewind' && branch[index + 1]?.kind === 'redo') continue
    if (entry.kind === 'user') {
      blocks.push({ type: 'prompt', number: ++prompts, time: entry.time, text: contentText(entry.content) })
    } else if (entry.kind === 'assistant') {
      if (!isBlank(textOf(entry.parts))) blocks.push({ type: 'reply', text: plain(textOf(entry.parts)) })
      for (const { id, name, input } of callsOf(entry.parts))
        addCall(id, { ...newCall(name, input), trouble: 'no result' })
    } else if (entry.kind === 'tool_start') {
      callFor(entry.callId, entry.tool).decision = entry.decision
    } else if (entry.kind === 'tool_result') {
      const { view, isError, content } = entry
      const call = callFor(entry.callId)
      const exitCode = view?.type === 'shell' && view.exitCode
      const failure = call.decision?.verdict === 'deny' ? 'denied' : 'failed'
      call.trouble = exitCode ? `exit code ${exitCode}` : isError ? failure : undefined
      call.output = stripVTControlCharacters(contentText(content))
      call.diffs = diffsIn(view).map((diff) => ({ path: diffTitle(diff), lines: diff.hunks.flatMap(hunkLines) }))
    } else if (entry.kind === 'changes' && entry.callId && !RELAYED.test(entry.callId)) {
      callFor(entry.callId).changed.push(...changeLines(entry))
    } else {
      blocks.push(...remarksOn(entry))
    }
  }
  return blocks
}

/** An undo is logged ahead of its rewind, and so ends the branch that was left. */
function withUndos(branch: Entry[], log: string): Entry[] {
  if (!branch.some(({ kind }) => kind === 'rewind')) return branch
  const undos = [...entriesBackward(log).filter(({ kind }) => kind === 'undo')]
  return branch.flatMap((entry) => [entry, ...undos.filter(({ id }) => entry.kind === 'rewind' && id === entry.left)])
}

function requireChild(session: SessionPlace, key: string) {
  const records = recentChildren(session)
  const record = findChild(records, key)
  if (record) return record
  const known = names(records.map(({ id, name }) => (name ? `${id} (${name})` : id)))
  throw new UserError(`That session has no agent "${key}". Its agents are: ${known || 'none'}.`)
}

/**
 * Takes no lock, so it can read a session that is running. `mask` is for keys that were not known when it was logged.
 * With a child's id or name, it is that child's transcript. `revise` is for a reader who may not see everything.
 */
export function readTranscript(
  session: SessionPlace,
  mask: Mask,
  childKey?: string,
  revise = (entry: Entry) => entry,
): Transcript {
  const child = childKey === undefined ? undefined : mask.value(requireChild(session, childKey))
  const place = child ? childPlace(session, child.id) : session
  const problem = problemWith(place.log)
  if (problem) throw new UserError(problem, 'session')
  const { name, cwd, created, forkedFrom } = mask.value(describe(place))
  const branch = mask.value(readBranch(place.log)).map(revise)
  const blocks = blocksOf(withUndos(branch, place.log))
  const models = new Set(branch.flatMap((entry) => (entry.kind === 'assistant' ? [entry.model] : [])))
  const facts = {
    Session: session.id,
    Agent: child && `${child.id}, ${child.status}`,
    'Forked from': forkedFrom,
    Folder: cwd,
    Started: created,
    Model: names([...models]),
  }
  const children = mask
    .value(childCosts(session, spendingOf(entriesBackward(place.log)).byChild))
    .map(
      ({ id, title, spent, level }) =>
        [`${level ? 'Of which' : 'Child'} ${id}`, `${title}, ${costText(spent)}`] as const,
    )
  return {
    title:
      (child && agentTitle(child)) ??
      name ??
      oneLine(blocks.find((block) => block.type === 'prompt')?.text ?? 'Empty session', 80),
    facts: [...Object.entries(facts), ...children].flatMap(([label, value]) => (value ? [[label, value]] : [])),
    blocks,
  }
}
