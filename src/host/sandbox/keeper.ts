/**
 * The program that holds the sandbox library for one session. The library is a singleton that reads its process's
 * directory and environment, handles signals and starts bridges, so it gets a process of its own.
 */
import { existsSync } from 'node:fs'
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime'
import { messageOf } from '../../core/errors'

export type Request =
  | { kind: 'wrap'; commandId: string; script: string; config: SandboxRuntimeConfig }
  | { kind: 'release'; commandId: string }

/** For `wrap`, the one command line. For `release`, the connections that were refused. */
export type Reply = { id: number; lines: string[] } | { id: number; error: string }

/** Removing a placeholder lifts its protection, so the commands get time to die first. */
const LAST_COMMANDS_MS = 50

const leave = () => setTimeout(() => process.exit(), LAST_COMMANDS_MS)

/** Naming a child makes the placeholder of an absent path an empty folder. As a file, it would break `git add -A`. */
const withFolderPlaceholders = (config: SandboxRuntimeConfig): SandboxRuntimeConfig => ({
  ...config,
  filesystem: {
    ...config.filesystem,
    denyWrite: config.filesystem.denyWrite.map((entry) =>
      typeof entry === 'string' || existsSync(entry.path) ? entry : { ...entry, path: `${entry.path}/placeholder` },
    ),
  },
})

async function serve(request: Request): Promise<string[]> {
  const { commandId } = request
  if (request.kind === 'release') {
    SandboxManager.cleanupAfterCommand()
    const violations = SandboxManager.getSandboxViolationStore().getViolationsForCommand(commandId)
    return violations.map(({ line }) => line)
  }
  const config = withFolderPlaceholders(request.config)
  if (SandboxManager.isSandboxingEnabled()) SandboxManager.updateConfig(config)
  else {
    await SandboxManager.initialize(config)
    // The library's own handler would remove the placeholders at once.
    process.removeAllListeners('SIGTERM').on('SIGTERM', leave)
  }
  return [await SandboxManager.wrapWithSandbox(request.script, '/bin/sh', undefined, undefined, { commandId })]
}

// One at a time, so that no placeholder goes while a command is being wrapped around it.
let queue: Promise<unknown> = Promise.resolve()
process.on('disconnect', leave)
process.on('message', ({ id, ...request }: Request & { id: number }) => {
  queue = queue
    .then(() => serve(request))
    .then(
      (lines): Reply => ({ id, lines }),
      (error: unknown): Reply => ({ id, error: messageOf(error) }),
    )
    .then((reply) => process.connected && process.send?.(reply))
})
