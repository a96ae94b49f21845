/** The user's `statusLine` command, which gets Claude Code's JSON and may print colours. */
import { stripVTControlCharacters } from 'node:util'
import { version } from '../../../package.json'
import { variable } from '../../core/env'
import { messageOf } from '../../core/errors'
import { promptTokens } from '../../core/ledger'
import { usageShape } from '../../core/shapes'
import { oneLine } from '../../core/text'
import { run } from '../../host/process'
import type { Preferences, Session } from '../../runtime'
import { type Line, span } from '../text/line'

const LEAST_GAP_MS = 300
const MOST_LINES = 6
// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds the colours.
const SGR = /\x1b\[(\d{0,3}(?:;\d{0,3})*)m/

export interface Tally {
  startedAt: number
  apiMs: number
  added: number
  removed: number
}

function inputFor(session: Session, { startedAt, apiMs, added, removed }: Tally): object {
  const { model, effort, context, spent, name, folders } = session.status()
  const { used, window, last } = context
  const share = window ? Math.round((used * 100) / window) : null
  return {
    session_id: session.id,
    session_name: name,
    transcript_path: session.transcriptPath(),
    cwd: session.cwd,
    version,
    model: { id: model.name, display_name: model.name },
    workspace: { current_dir: session.cwd, project_dir: session.cwd, added_dirs: folders },
    output_style: { name: session.settings().get('outputStyle') ?? 'default' },
    effort: effort && { level: effort },
    cost: {
      total_cost_usd: spent.knownCost,
      total_duration_ms: Date.now() - startedAt,
      total_api_duration_ms: apiMs,
      total_lines_added: added,
      total_lines_removed: removed,
    },
    context_window: {
      total_input_tokens: promptTokens(spent.usage),
      total_output_tokens: spent.usage.output,
      context_window_size: window ?? null,
      used_percentage: share,
      remaining_percentage: share === null ? null : 100 - share,
      current_usage: last ? usageShape(last) : null,
    },
    exceeds_200k_tokens: used > 200_000,
  }
}

/** Colours are kept, and any other sequence is dropped. */
function coloured(line: string, hasColour: boolean): Line {
  const codes: number[] = []
  return line.split(SGR).flatMap((piece, at) => {
    if (at % 2 === 0)
      return span(stripVTControlCharacters(piece), ...(hasColour && codes.length > 0 ? [[...codes]] : []))
    if (/^0*(;|$)/.test(piece)) codes.length = 0
    if (Number(piece) !== 0) codes.push(...piece.split(';').map(Number))
    return []
  })
}

export interface StatusLine {
  /** Undefined if there is no such command, or it has not answered yet. */
  lines(): Line[] | undefined
  /** Runs it again, soon. */
  refresh(): void
  close(): void
}

interface Parts {
  session: Session
  tally: Tally
  setting(): Preferences['statusLine']
  redraw(): void
}

export function openStatusLine({ session, tally, setting, redraw }: Parts): StatusLine {
  const closed = new AbortController()
  let lines: Line[] | undefined
  let timer: Timer | undefined
  let [isRunning, isDue, ranAt] = [false, false, -Infinity]

  async function linesFrom(command: string, padding: number): Promise<Line[]> {
    const script = ['/bin/sh', '-c', 'printf %s "$1" | (eval "$0")', command, JSON.stringify(inputFor(session, tally))]
    const env = session.childEnv()
    const options = { cwd: session.cwd, env: { ...env, CLAUDE_PROJECT_DIR: session.cwd }, signal: closed.signal }
    const { code, stdout, stderr } = await run(script, {
      ...options,
      timeoutMs: 5000,
      maxBytes: 20_000,
      isTethered: true,
    })
    if (!stdout && code !== 0) throw new Error(code === null ? 'it took over 5 s' : stderr || `exit code ${code}`)
    const printed = stdout.trimEnd().split(/\r?\n/).slice(0, MOST_LINES)
    return printed.map((line) => [span(' '.repeat(padding)), ...coloured(line, !variable(env, 'NO_COLOR'))])
  }

  async function update(): Promise<void> {
    const { command, padding = 0, refreshSeconds } = setting() ?? {}
    ;[isRunning, isDue, ranAt] = [true, false, performance.now()]
    const failure = (error: unknown) => [[span(`statusLine failed: ${oneLine(messageOf(error), 200)}`, 'warning')]]
    lines = command ? await linesFrom(command, Math.min(padding, 40)).catch(failure) : undefined
    isRunning = false
    redraw()
    if (isDue) refresh()
    else if (refreshSeconds && !closed.signal.aborted) timer = setTimeout(update, refreshSeconds * 1000)
  }

  function refresh(): void {
    isDue = true
    if (isRunning || closed.signal.aborted || !(lines || setting())) return
    clearTimeout(timer)
    timer = setTimeout(update, Math.max(ranAt + LEAST_GAP_MS - performance.now(), 0))
  }

  return {
    lines: () => lines,
    refresh,
    close() {
      clearTimeout(timer)
      closed.abort()
    },
  }
}
