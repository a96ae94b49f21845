/** `/undo` and `/redo`. The editor's process holds the session, so `latigo undo` cannot reach it. */
import type { AvailableCommand, PermissionOption } from '@agentclientprotocol/sdk'
import { UserError } from '../core/errors'
import { loadUndo, type Session } from '../runtime'
import { fenced, prose } from './calls'
import type { Editor } from './editor'

export const UNDO_COMMANDS: AvailableCommand[] = [
  { name: 'undo', description: 'reverse the last turn, shell commands included, after a preview' },
  { name: 'redo', description: 'take back the last undo' },
]

const OPTIONS: PermissionOption[] = [
  { optionId: 'allow', name: 'Go ahead', kind: 'allow_once' },
  { optionId: 'reject', name: 'Leave it as it is', kind: 'reject_once' },
]

interface Scene {
  session: Session
  editor: Editor
  signal: AbortSignal
}

async function offer(name: string, { session, editor, signal }: Scene): Promise<string> {
  const { previewLines, previewRedo, previewUndo, section } = await loadUndo()
  const workplace = await session.workplace()
  const preview = name === 'undo' ? previewUndo(workplace, {}) : previewRedo(workplace)
  const content = [
    prose(fenced(previewLines(preview, 'close the session, and run latigo undo --uncertain').join('\n'))),
  ]
  const toolCall = { toolCallId: crypto.randomUUID(), title: `/${name}`, kind: 'edit' as const, content }
  let status: 'failed' | 'completed' = 'failed'
  editor.update({ sessionUpdate: 'tool_call', ...toolCall })
  try {
    const { outcome } = await editor.request(
      'session/request_permission',
      { toolCall, options: OPTIONS },
      signal,
      editor.answerMs,
    )
    if (outcome.outcome !== 'selected' || outcome.optionId !== 'allow') return 'Nothing was changed.'
    const { failed, originals } = preview.apply()
    if (failed.length === 0) status = 'completed'
    return [
      failed.length > 0 ? fenced(section('Could not be written:', failed).join('\n')) : `The ${name} is done.`,
      ...(originals ? [`What could not be put back is saved, for a merge by hand, in ${originals}`] : []),
    ].join('\n\n')
  } finally {
    editor.update({ sessionUpdate: 'tool_call_update', toolCallId: toolCall.toolCallId, status })
  }
}

/** Returns what to tell the user. */
export const reverse = (name: string, scene: Scene): Promise<string> =>
  offer(name, scene).catch((error) => (error instanceof UserError ? error.message : Promise.reject(error)))
