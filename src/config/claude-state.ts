/** Claude Code's `.claude.json`, which holds MCP servers and trusted folders among much else. */
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { type Env, variable } from '../core/env'
import { UserError } from '../core/errors'
import { formatBytes } from '../core/text'
import { userHome } from '../host/app'
import { plainText } from '../host/text-file'

export const CLAUDE_STATE = '.claude.json'
/** It outgrows the limit for a file that a person writes. */
const MAX_BYTES = 100_000_000

export const claudeStateFile = (env: Env): string =>
  join(variable(env, 'CLAUDE_CONFIG_DIR') ?? userHome(env), CLAUDE_STATE)

export function readClaudeState(file: string): string {
  const stats = statSync(file)
  if (!stats.isFile()) throw new UserError(`Cannot read ${file}: it is not a regular file.`)
  if (stats.size > MAX_BYTES)
    throw new UserError(`Cannot read ${file}: it is over the limit of ${formatBytes(MAX_BYTES)}.`)
  return plainText(readFileSync(file))
}
