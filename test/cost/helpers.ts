import { readFileSync, writeFileSync } from 'node:fs'
import type { Step } from '../support/fake/types'
import { scenario } from '../support/scenario'

export const MINUTE = 60_000
/** Long enough that losing it from the cache is no matter of rounding. */
export const LONG = 'many words '.repeat(800)
export const SUMMARY = { text: '## Goal\nAnswer the questions that the user asks.' }

export function editEntries(log: string, edit: (entry: any) => object): void {
  const [header, ...lines] = readFileSync(log, 'utf8').trimEnd().split('\n')
  writeFileSync(log, `${[header, ...lines.map((line) => JSON.stringify(edit(JSON.parse(line))))].join('\n')}\n`)
}

export async function session(options: Parameters<typeof scenario>[0] = {}) {
  let skipped = 0
  const s = await scenario({ ...options, server: { ...options.server, now: () => Date.now() + skipped } })
  type RunOptions = Parameters<typeof s.run>[1]

  /** One more turn of the session. Returns its result. */
  async function say(prompt: string, steps: Step[] = [{ text: 'ok' }], args: string[] = [], run?: RunOptions) {
    s.script(steps)
    const { json, code, stderr } = await s.run(['-p', prompt, '-c', '--output-format', 'json', ...args], run)
    if (code !== 0) throw new Error(`Exit ${code}: ${stderr} ${JSON.stringify(json)}`)
    return json
  }

  /** Moves the server's clock on, and the log's times back. */
  function wait(ms: number): void {
    skipped += ms
    editEntries(s.logPath(), (entry) => ({ ...entry, time: new Date(Date.parse(entry.time) - ms).toISOString() }))
  }

  return { ...s, say, wait }
}
