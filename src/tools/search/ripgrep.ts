import type { ToolContext } from '../../core/tool'
import { dependencyFile } from '../../host/app'
import { run } from '../../host/process'

const TIMEOUT_MS = 60_000
const MAX_BYTES = 16_000_000

export interface Found {
  output: string
  /** Why some results may be missing. */
  caveat: string | undefined
}

/** ripgrep's own lookup would find the copy in the user's project, if it had one. */
const executable = () => dependencyFile(`@vscode/ripgrep-${process.platform}-${process.arch}/bin/rg`)

export async function ripgrep(args: string[], cwd: string, { home, signal }: ToolContext): Promise<Found> {
  // The user's config file could change the output's form. HOME is for git's global ignore file.
  const command = [executable(), '--no-config', '--hidden', ...args, '--glob=!.git']
  const { code, stdout, stderr } = await run(command, {
    cwd,
    env: { HOME: home },
    signal,
    timeoutMs: TIMEOUT_MS,
    maxBytes: MAX_BYTES,
  })
  signal.throwIfAborted()
  if (code === null)
    return { output: stdout, caveat: 'The search was stopped early, being too large or too slow. Narrow it.' }
  const complaint = stderr.trim().replace(/^rg: /gm, '')
  const isNothingToSearch = complaint.startsWith('No files were searched')
  // An unreadable file is also status 2, and spoils nothing that was found.
  if (code === 2 && !stdout && !isNothingToSearch && !/\(os error \d+\)$/.test(complaint)) throw new Error(complaint)
  return {
    output: stdout,
    caveat: code === 2 && !isNothingToSearch ? `Some files were skipped: ${complaint.split('\n')[0]}` : undefined,
  }
}
