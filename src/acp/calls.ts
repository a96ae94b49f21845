/** Tool calls as editors draw them: a title, then a diff, a terminal or text. */
import { resolve } from 'node:path'
import type { SessionUpdate, ToolCallContent, ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk'
import { type AgentInfo, agentLabel } from '../core/agent'
import { callLabel, filesOf, MONITOR, markedText, type ToolCall } from '../core/content'
import type { ToolResult } from '../core/entry'
import { escaped, inert } from '../core/inert'
import { APPLY_PATCH } from '../core/patch'
import type { Question } from '../core/permission'
import { clip } from '../core/text'
import { diffsIn, diffTitle, type Hunk, type View } from '../core/view'
import type { Editor } from './editor'

const SHOWN_CHARACTERS = 30_000
const CLEAR_TERMINAL = '\x1b[2J\x1b[3J\x1b[H'

const KINDS: [ToolKind, string[]][] = [
  ['read', ['Read', 'LSP']],
  ['edit', ['Edit', 'Write', 'NotebookEdit', APPLY_PATCH]],
  ['search', ['Grep', 'Glob']],
  ['execute', ['Bash', MONITOR]],
  ['fetch', ['WebFetch', 'WebSearch']],
  ['think', ['TodoWrite', 'Agent']],
  ['switch_mode', ['EnterPlanMode', 'ExitPlanMode']],
]

type Call = Pick<ToolCall, 'id' | 'name' | 'input'>
type Child = AgentInfo | undefined

export const prose = (text: string): ToolCallContent => ({ type: 'content', content: { type: 'text', text } })

/** Editors read text as Markdown, and output must not be able to close its fence. */
export function fenced(text: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1)
  return `${fence}\n${text}\n${fence}`
}

const sideOf = ({ lines }: Hunk, sign: string) =>
  lines.flatMap((line) => (line[0] === ' ' || line[0] === sign ? [`${line.slice(1)}\n`] : [])).join('')

function contentOf(view: View | undefined): ToolCallContent[] {
  if (view?.type === 'script') return [prose([...view.notes, fenced(escaped(view.script))].join('\n\n'))]
  return diffsIn(view).flatMap((file) => [
    ...(file.movedFrom || file.isDeleted ? [prose(diffTitle(file))] : []),
    ...file.hunks.map(
      (hunk): ToolCallContent => ({
        type: 'diff',
        path: file.path,
        oldText: hunk.oldLines === 0 ? null : sideOf(hunk, '-'),
        newText: sideOf(hunk, '+'),
      }),
    ),
  ])
}

/** A command is never cut, since its title may be all that is shown when it is approved. */
function titleOf(call: Call, child: Child): string {
  const { command } = call.input
  const own = call.name === 'Bash' && typeof command === 'string' ? command : callLabel({ type: 'call', ...call }, 200)
  return escaped(child ? `[${agentLabel(child)}] ${own}` : own)
}

/** Two agents may be given the same id for a call. */
const idOf = (callId: string, child: Child) => (child ? `${child.id}:${callId}` : callId)

export type Calls = ReturnType<typeof openCalls>

export function openCalls({ can, update }: Pick<Editor, 'can' | 'update'>, cwd: () => string) {
  /** `printed` is set for a call that has a terminal. */
  const open = new Map<string, { printed?: string; script?: ToolCallContent[] }>()
  const change = (fields: ToolCallUpdate) => update({ sessionUpdate: 'tool_call_update', ...fields })
  const terminalOf = (terminalId: string): ToolCallContent[] =>
    open.get(terminalId)?.printed === undefined ? [] : [{ type: 'terminal', terminalId }]

  const describe = (call: Call, child: Child) => ({
    toolCallId: idOf(call.id, child),
    title: titleOf(call, child),
    kind: KINDS.find(([, names]) => names.includes(call.name))?.[0] ?? 'other',
    locations: filesOf(call).map((path) => ({ path: resolve(cwd(), path) })),
    rawInput: call.input,
  })

  function announce(call: Call, child: Child): void {
    const id = idOf(call.id, child)
    if (open.has(id)) return
    // The protocol's own terminals run the command in the editor. This extension only shows one that runs here.
    const hasTerminal = call.name === 'Bash' && can._meta?.terminal_output === true
    open.set(id, hasTerminal ? { printed: '' } : {})
    update({
      sessionUpdate: 'tool_call',
      ...describe(call, child),
      status: 'pending',
      ...(hasTerminal && { content: terminalOf(id), _meta: { terminal_info: { terminal_id: id, cwd: cwd() } } }),
    } satisfies SessionUpdate)
  }

  /** `output` replaces what was shown. */
  function print(toolCallId: string, output: string): void {
    const [call, text] = [open.get(toolCallId), inert(clip(output.replace(/\r\n?/g, '\n'), SHOWN_CHARACTERS))]
    if (!call || !text || text === call.printed) return
    if (call.printed === undefined) {
      change({ toolCallId, content: [...(call.script ?? []), prose(fenced(text))] })
      return
    }
    const data = text.startsWith(call.printed) ? text.slice(call.printed.length) : CLEAR_TERMINAL + text
    call.printed = text
    change({ toolCallId, _meta: { terminal_output: { terminal_id: toolCallId, data } } })
  }

  return {
    announce,
    progress: (callId: string, tail: string, child: Child) => print(idOf(callId, child), tail),

    start(callId: string, child: Child): void {
      const toolCallId = idOf(callId, child)
      if (open.has(toolCallId)) change({ toolCallId, status: 'in_progress' })
    },

    preview(callId: string, view: View, child: Child): void {
      const toolCallId = idOf(callId, child)
      const call = open.get(toolCallId)
      if (!call) return
      call.script = contentOf(view)
      change({ toolCallId, content: call.script })
    },

    /** What goes with a question. `words` come ahead of what the call would do. */
    asked({ callId, tool, input, view, agent }: Question, words: string): ToolCallUpdate {
      const call = { id: callId, name: tool, input }
      announce(call, agent)
      const content = [prose(words), ...contentOf(view), ...terminalOf(idOf(callId, agent))]
      return { ...describe(call, agent), content }
    },

    finish({ callId, content, isError, view }: ToolResult, child?: Child): void {
      const toolCallId = idOf(callId, child)
      if (!open.has(toolCallId)) return
      const status = isError ? 'failed' : 'completed'
      const [files, terminal] = [diffsIn(view), terminalOf(toolCallId)]
      if (files.length > 0) {
        const locations = files.map(({ path, hunks }) => ({ path, line: hunks[0]?.newStart ?? null }))
        change({ toolCallId, status, content: contentOf(view), locations })
      } else if (terminal.length > 0) {
        print(toolCallId, markedText(content))
        const exit_code = view?.type === 'shell' ? view.exitCode : null
        const _meta = { terminal_exit: { terminal_id: toolCallId, exit_code, signal: null } }
        change({ toolCallId, status, content: terminal, _meta })
      } else {
        const output = prose(fenced(inert(clip(markedText(content), SHOWN_CHARACTERS))))
        change({ toolCallId, status, content: [...(open.get(toolCallId)?.script ?? []), output] })
      }
      open.delete(toolCallId)
    },
  }
}
