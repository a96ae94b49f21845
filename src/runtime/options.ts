import type { SystemPromptChoice } from '../context/system'
import type { JsonObject } from '../core/content'
import type { Env } from '../core/env'
import type { Effort } from '../core/model'
import type { Limits } from '../loop/ports'
import type { SessionChoice } from '../session/find'

export interface SessionOptions {
  cwd: string
  env: Env
  session: SessionChoice
  /** A settings file, or its JSON. */
  settings?: string | undefined

  model?: string | undefined
  fallbackModels: string[]
  effort?: Effort | undefined
  limits: Limits

  systemPrompt: SystemPromptChoice
  /** Files that stand in for the texts in `systemPrompt`. */
  systemPromptFiles: SystemPromptChoice
  /** The built-in tools to offer, if not all. */
  tools?: string[] | undefined
  bare: boolean
  /** A JSON Schema that the final answer must match. */
  answerSchema?: JsonObject | undefined

  allowedTools: string[]
  disallowedTools: string[]
  extraFolders: string[]
  bypassPermissions: boolean
}

/** A prompt as a surface receives it. */
export type Input = ({ type: 'text'; text: string } | { type: 'image'; bytes: Uint8Array })[]
