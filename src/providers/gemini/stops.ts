/** What each finish reason means. */

import type { FinishReason } from '@google/genai/web'
import { lookUp } from '../../core/content'
import type { Failure, Reply, StopReason, Usage } from '../../core/model'
import type { Connection } from '../endpoint'
import { brokenStream } from '../failure'
import type { Finished } from './reply'

/** `garbled` is a slip in sampling, which another try seldom repeats. */
type Meaning = StopReason | 'garbled' | 'unsigned'

/** Keyed by the SDK's type, so that a reason added to it fails to compile here. */
const MEANINGS: Record<`${FinishReason}`, Meaning> = {
  STOP: 'end',
  MAX_TOKENS: 'output_cap',
  CONTINUATION: 'output_cap',
  SAFETY: 'refusal',
  RECITATION: 'refusal',
  LANGUAGE: 'refusal',
  BLOCKLIST: 'refusal',
  PROHIBITED_CONTENT: 'refusal',
  SPII: 'refusal',
  IMAGE_SAFETY: 'refusal',
  IMAGE_PROHIBITED_CONTENT: 'refusal',
  IMAGE_RECITATION: 'refusal',
  ESCALATION: 'refusal',
  PUP_LIMITED_DISABLED: 'refusal',
  MODEL_ARMOR: 'refusal',
  MALFORMED_FUNCTION_CALL: 'garbled',
  MALFORMED_RESPONSE: 'garbled',
  UNEXPECTED_TOOL_CALL: 'garbled',
  MISSING_THOUGHT_SIGNATURE: 'unsigned',
  TOO_MANY_TOOL_CALLS: 'other',
  IMAGE_OTHER: 'other',
  NO_IMAGE: 'other',
  OTHER: 'other',
  FINISH_REASON_UNSPECIFIED: 'other',
}

export function outcomeOf(
  { parts, reason, isBlocked }: Finished,
  usage: Usage,
  connection: Connection,
): Reply | Failure {
  const stop = isBlocked ? 'refusal' : (lookUp(MEANINGS, reason) ?? 'other')
  if (stop === 'garbled') return { ...brokenStream(connection, `the model's output was unusable (${reason})`), usage }
  if (stop !== 'unsigned') return { kind: 'reply', parts, stop, stopDetail: reason, usage }
  const message = `The model found a thought signature missing from the conversation (${reason}).`
  return { kind: 'failure', type: 'bad_request', culprit: 'thinking', message, usage }
}
