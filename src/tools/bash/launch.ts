/** Starts a script, the model's or the user's, in the session's shell and sandbox, with its checks watched. */

import type { Env } from '../../core/env'
import { type Mask, masksIn } from '../../core/mask'
import type { Checked, Watch } from '../../core/receipt'
import { unlessAborted } from '../../host/abort'
import type { Shell } from '../../host/shell'
import type { Confinement } from '../../host/shell/confined'
import type { Ending } from './foreground'
import { startTask, type Task } from './task'

export interface Sandboxing {
  /** Whether the command is to run in the sandbox. Throws if it is, and the sandbox is known not to start. */
  covers(script: string, cwd: string, asksToLeave: boolean): boolean
  /** Under the limits as they now stand. Rejects if the sandbox cannot start. */
  confinement(): Promise<Confinement>
}

export interface LaunchOptions {
  sandbox: Sandboxing
  shell(): Promise<Shell>
  outputFolder: string
  outputFileBytes: number
  /** It comes from settings, which can change between commands. */
  variables(): Env
  mask: Mask
  watchChecks(script: string): Promise<Watch | undefined>
}

interface Launched {
  task: Task
  /** What is known of its checks once the wait has ended, if it has any. */
  checked(ending: Ending): Checked | undefined
}

interface Start {
  cwd: string
  isSandboxed: boolean
  signal: AbortSignal
  /** Hears the output, with its keys masked. */
  onOutput?(chunk: Uint8Array): void
}

const MAX_SCRIPT = 500_000

/** Comes ahead of the gate, which would take long over such a script. */
export function refuseTooLong(script: string): void {
  if (script.length > MAX_SCRIPT)
    throw new Error(
      `Not run: a command can have ${MAX_SCRIPT.toLocaleString('en')} characters at most. Put it in a file.`,
    )
}

/** For a script that a model wrote. */
export function refuseUnrunnable(script: string): void {
  if (script.includes('\0')) throw new Error('A command cannot hold a NUL character.')
  const [mask] = masksIn(script)
  if (mask)
    throw new Error(
      `Not run: ${mask} only stands for a key that is hidden from you, and the command would use or write those very words. Do it without the key's value, or ask the user to.`,
    )
}

export async function launch(
  options: LaunchOptions,
  script: string,
  { cwd, isSandboxed, signal, onOutput }: Start,
): Promise<Launched> {
  // The user's start-up files can hang, and an interrupt must not wait for them.
  const [shell, watch] = await unlessAborted(Promise.all([options.shell(), options.watchChecks(script)]), signal)
  const confinement = isSandboxed ? await unlessAborted(options.sandbox.confinement(), signal) : undefined
  signal.throwIfAborted()
  const command = await shell.start(watch?.script ?? script, cwd, options.variables(), confinement)
  return {
    task: startTask(command, options.outputFolder, options.outputFileBytes, options.mask, onOutput),
    checked: (ending) =>
      watch?.outcome(command.takeReports(), { code: ending.how === 'exited' ? ending.code : null, folder: cwd }),
  }
}
