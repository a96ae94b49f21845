/** The gateway's own records, in the API's shapes. */
import { diffsIn, diffTitle, type FileDiff, hunkLines } from '../../core/view'
import type { Approval } from '../approvals'
import type { Mail } from '../inbox'
import type * as shapes from './shapes'

export const iso = (ms: number): string => new Date(ms).toISOString()

export const messageView = ({ id, session, text, state, result }: Mail): shapes.Message => ({
  id,
  session,
  text,
  state,
  result,
})

export const diffView = (diff: FileDiff): shapes.Diff => ({
  path: diffTitle(diff),
  lines: diff.hunks.flatMap(hunkLines),
})

export function callView({ tool, input, cwd, reason, view }: Approval['question']): shapes.Call {
  const [diffs, script] = [diffsIn(view).map(diffView), view?.type === 'script' ? view.script : null]
  return { tool, input, cwd, reason, diffs, script }
}

export function approvalView({ id, session, question, state, settledBy, expires }: Approval): shapes.Approval {
  return { id, session, ...callView(question), state, settledBy, expires: iso(expires) }
}
