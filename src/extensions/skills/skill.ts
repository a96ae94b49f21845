import type { JsonObject } from '../../core/content'
import type { Plugin } from '../../core/extension'
import type { Effort } from '../../core/model'

/** A `SKILL.md` folder, a command file, or one that comes with Latigo. */
export interface Skill {
  /** The first is the usual one. */
  names: readonly [string, ...string[]]
  scope: 'managed' | 'user' | 'project' | 'plugin' | 'bundled'
  /** Empty to list it by name alone. */
  description: string
  /** For the user's menu. */
  summary: string
  hint?: string | undefined
  isForModel: boolean
  isForUser: boolean
  /** A bundled skill has none. */
  file?: SkillFile
}

export interface SkillFile {
  path: string
  real: string
  /** Its real folder, if that is its own, as a command file's is not. */
  folder: string | undefined
  plugin: Plugin | undefined
  body: string
  argumentNames: string[]
  /** It is listed once a file that matches is used. Empty if it is always listed. */
  paths: string[]
  /** What these start from. */
  anchor: string
  shell: string | undefined
  /** The type of agent that runs it, if it does not run in the conversation. */
  agent: string | undefined
  powers: Powers
  /** What was not understood, or is not done. */
  problems: string[]
}

export type ForkedSkill = Skill & { file: { agent: string } }

export const isForked = (skill: Skill): skill is ForkedSkill => !!skill.file?.agent

/** What an untrusted folder's skill does not get. */
export interface Powers {
  allowedTools: string[]
  hooks?: JsonObject | undefined
  model?: string | undefined
  effort?: Effort | undefined
}
