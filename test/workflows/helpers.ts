import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { deferred } from '../agents/helpers'
import { DONE } from '../approvals/host'
import type { ScriptStep } from '../support/fake/types'
import { type Scenario, scenario } from '../support/scenario'

export const ALLOWED = ['-p', 'go', '--allowedTools', 'Workflow']

export const workflow = (input: object) => ({ calls: [deferred('Workflow', input)] })
export const says = (text: string): ScriptStep[] => [{ text }]
export const lastResult = (s: Scenario) => s.of().at(-1)?.results[0]?.text ?? ''
export const runIdIn = (text: string) => /\bw[\da-f]{11}\b/.exec(text)?.[0] ?? ''

export function journalOf(s: Scenario): string {
  const folder = join(s.logPath().replace(/\.jsonl$/, ''), 'workflows')
  return join(folder, readdirSync(folder)[0] ?? '')
}

/** Has the model run one script, and returns what it got back. */
export async function runScript(script: string, threads: Record<string, ScriptStep[]> = {}, flags: string[] = []) {
  const s = await scenario({ script: [workflow({ script }), DONE], threads })
  const run = await s.run([...ALLOWED, ...flags])
  return { s, run, result: lastResult(s) }
}
