import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { agent, firstResult } from '../agents/helpers'
import { mine } from '../agents/kinds-helpers'
import { type Scenario, scenario } from '../support/scenario'

export const DONE = { text: 'done' }
export const MAY_START = ['--allowedTools', 'Bash(./toy *)']

export const guest = (moves: object[], more: object = {}) =>
  agent(JSON.stringify(moves), { subagent_type: 'toy', name: 'kid', ...more })

/** Defines the agent `toy`. `more` are lines of its header. */
export function invite(s: Scenario, { trait = 'plain', more = '', command = `./toy ${trait}` } = {}): void {
  const script = `#!/bin/sh\nexec '${process.execPath}' '${join(import.meta.dir, 'toy.ts')}' '${s.path('..')}' "$@"\n`
  s.write('toy', script)
  Bun.spawnSync(['chmod', '+x', s.path('toy')])
  for (const [path, text] of Object.entries(mine('toy', `acp: ${command}\n${more}`))) s.write(path, text)
}

/** What the toy has noted under that key. */
export const heard = (s: Scenario, key: string): any[] =>
  (existsSync(s.path('../heard')) ? s.read('../heard').split('\n').slice(0, -1) : []).flatMap(
    (line) => JSON.parse(line)[key] ?? [],
  )

type Options = Parameters<typeof invite>[1] & {
  args?: string[]
  env?: Record<string, string>
  files?: Record<string, string>
}

export async function visit(moves: object[], { args = MAY_START, env, files, ...kind }: Options = {}) {
  const s = await scenario({ files, script: [{ calls: [guest(moves)] }, DONE] })
  invite(s, kind)
  const run = await s.run(['-p', 'go', '--output-format', 'json', ...args], { env })
  if (run.code !== 0) throw new Error(`Exit ${run.code}: ${run.stderr}${run.stdout}`)
  return { s, run, report: firstResult(s.requests[1]), result: JSON.parse(run.stdout) }
}

export const runs = (command: unknown) => ({ call: { kind: 'execute', rawInput: { command } }, asks: true })
export const touches = (kind: string, ...paths: string[]) => ({
  call: { kind, locations: paths.map((path) => ({ path })) },
  asks: true,
})
