/** A session's shell, and the environment of its commands. */
import type { Env } from '../core/env'
import { type Emit, warning } from '../core/event'
import type { Shell } from '../host/shell'
import { findShell } from '../host/shell/dialects'
import type { Pack } from '../host/shell/watchdog'

export interface LazyShell {
  path: string | undefined
  open(): Promise<Shell>
  close(): void
}

// With OLDPWD or CDPATH, `cd` would lead somewhere other than where it was judged to.
export const WITHHELD = ['BUN_BE_BUN', 'OLDPWD', 'CDPATH']

export const without = (env: Env, names: readonly string[]): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)))

/** What commands inherit. Scripts written for Claude Code look for its variables. */
export function commandEnv(env: Env, sessionId: string): Env {
  return {
    ...env,
    // Nobody could close an editor or type a password.
    GIT_EDITOR: 'true',
    GIT_SEQUENCE_EDITOR: 'true',
    GIT_TERMINAL_PROMPT: '0',
    AI_AGENT: 'latigo',
    LATIGO_SESSION_ID: sessionId,
    LATIGO_PID: String(process.pid),
    CLAUDECODE: '1',
    CLAUDE_CODE_ENTRYPOINT: env.CLAUDE_CODE_ENTRYPOINT ?? 'sdk-cli',
    CLAUDE_CODE_SESSION_ID: sessionId,
    CLAUDE_PID: String(process.pid),
  }
}

/** The user's start-up files can take seconds, so they run only when the first command does. */
export function lazyShell(env: () => Env, emit: Emit, pack?: Pack): LazyShell {
  const dialect = findShell(env())
  let opening: Promise<Shell> | undefined
  async function open(): Promise<Shell> {
    if (!dialect) throw new Error('Commands need bash or zsh, and neither is on the PATH.')
    const opened = await (await import('../host/shell')).openShell(dialect, env(), WITHHELD, pack)
    if (!opened.isCaptured)
      emit(
        warning(
          `The start-up files of ${dialect.path} did not finish, so commands run without your aliases and functions.`,
        ),
      )
    return opened
  }
  return {
    path: dialect?.path,
    open() {
      opening ??= open()
      return opening
    },
    // It may still be opening. If that failed, the command that asked for it has said so.
    close: () => void opening?.then((shell) => shell.close()).catch(() => {}),
  }
}
