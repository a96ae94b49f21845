import type { ToolContext } from '../../core/tool'
import { ripgrepPath } from '../../host/app'
import { run } from '../../host/process'

const TIMEOUT_MS = 60_000
const MAX_BYTES = 16_000_000
/** Few enough for any system's limit on a command line. */
const PATHS_PER_RUN = 1000
const STOPPED = 'The search was stopped early, being too large or too slow. Narrow it.'

export interface Found {
  output: string
  /** Why some results may be missing. */
  notes: string[]
}

const DEBUG_LINE = /^rg: DEBUG\|.*\n/gm
/** The debug log has a line for each ignored file, and counts towards the limit. */
const MAX_DEBUG_BYTES = 8 * MAX_BYTES

/** `log` is what `--debug` wrote. */
export async function ripgrep(
  args: string[],
  cwd: string,
  { home, signal }: ToolContext,
): Promise<Found & { log: string }> {
  // The user's config file could change the output's form. HOME is for git's global ignore file.
  const command = [ripgrepPath(), '--no-config', '--hidden', '--glob=!.git', ...args]
  const { code, stdout, stderr } = await run(command, {
    cwd,
    env: { HOME: home },
    signal,
    timeoutMs: TIMEOUT_MS,
    maxBytes: args[0] === '--debug' ? MAX_DEBUG_BYTES : MAX_BYTES,
    isTethered: true,
  })
  signal.throwIfAborted()
  // Past 128, it is the shell's word for a death by signal.
  if (code === null || code > 128) return { output: stdout, notes: [STOPPED], log: stderr }
  const complaint = stderr.replace(DEBUG_LINE, '').trim().replace(/^rg: /gm, '')
  if (code > 2) throw new Error(`ripgrep could not be run: ${complaint}`)
  const isNothingToSearch = complaint.startsWith('No files were searched')
  // An unreadable file is also status 2, and spoils nothing that was found.
  if (code === 2 && !stdout && !isNothingToSearch && !/\(os error \d+\)$/.test(complaint)) throw new Error(complaint)
  return {
    output: stdout,
    log: stderr,
    notes: code === 2 && !isNothingToSearch ? [`Some files were skipped: ${complaint.split('\n')[0]}`] : [],
  }
}

/** Searches any number of files or folders, and no others. */
export async function ripgrepIn(paths: string[], flags: string[], context: ToolContext): Promise<Found> {
  let output = ''
  const notes = new Set<string>()
  for (let from = 0; from < paths.length && !notes.has(STOPPED); from += PATHS_PER_RUN) {
    // Even after `--`, a lone dash means standard input.
    const some = paths.slice(from, from + PATHS_PER_RUN).map((path) => (path === '-' ? './-' : path))
    const found = await ripgrep([...flags, '--', ...some], context.cwd, context)
    output += found.output
    for (const note of found.notes) notes.add(note)
    if (output.length > MAX_BYTES) notes.add(STOPPED)
  }
  return { output, notes: [...notes] }
}
