import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { bash, type Scenario } from '../shell/helpers'
import type { Call, ScriptStep } from '../support/fake/types'
import { scenario } from '../support/scenario'

export const GO = ['-p', 'go', '--allowedTools', 'Bash,Write,Edit']
export const JSON_OUT = ['--output-format', 'json']

/** Puts a `pytest` on the PATH that exits with its first argument, and writes the file that its second names. */
export function installCheck(s: Scenario): void {
  const path = join(s.home, 'bin/pytest')
  s.write(path, '#!/bin/sh\necho "ran $1"; [ -z "$2" ] || echo $$ >> "$2"; exit "${1:-0}"\n')
  chmodSync(path, 0o755)
  s.env.PATH = `${join(s.home, 'bin')}:${s.env.PATH}`
}

/** One call for each reply, where a string is a command, and then a claim of success. */
export const steps = (...moves: (string | Call)[]): ScriptStep[] => [
  ...moves.map((move) => ({ calls: [typeof move === 'string' ? bash(move) : move] })),
  { text: 'All tests pass.' },
]

export async function project(script: ScriptStep[], files: Record<string, string> = {}) {
  const s = await scenario({ files: { 'a.txt': 'a\n', ...files }, script })
  installCheck(s)
  return s
}

export async function receiptAfter(...moves: (string | Call)[]) {
  const s = await project(steps(...moves))
  return (await s.run([...GO, ...JSON_OUT])).json.receipt
}
