import { text } from '../core/content'
import type { ToolResult } from '../core/entry'
import type { Turn } from './ports'

interface LostFolder {
  /** Why a call with side effects must not run. */
  obstacle: string
  /** Tells the model, and moves the session back, so that it is said once. */
  report(result: ToolResult): ToolResult
}

/** Set while the folder that the model moved to has been deleted, and the model has yet to hear of it. */
export function lostFolder({ conversation, toolContext }: Turn, callId: string): LostFolder | undefined {
  const from = conversation.cwd
  const cwd = from && toolContext(callId).cwd
  if (!cwd || cwd === from) return undefined
  return {
    obstacle: 'the working directory was deleted, and this call may have been meant for it',
    report: (result) => ({
      ...result,
      content: [...result.content, text(`[${from} no longer exists, so the working directory is back at ${cwd}]`)],
      state: { ...result.state, cwd },
    }),
  }
}
