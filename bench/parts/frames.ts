/** The same scripted runs under Claude Code and under Latigo: their `stream-json` must agree, but for what the manual lists. */

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import type { JsonObject } from '../../src/core/content'
import type { Bench, Part } from '../part'
import type { Agent } from '../support/agents'
import { type Comparison, compare, INTENDED } from '../support/frame-differences'
import { labelOf } from '../support/frame-facts'
import { SCENARIOS, type Scenario } from '../support/frame-scenarios'
import { startModel } from '../support/model'
import { cleanEnv } from '../support/process'
import { newSeat, put } from '../support/workspace'

const PROMPT = 'Do the scripted work'
const FLAGS = [
  '--model',
  'claude-sonnet-4-6',
  '--permission-mode',
  'default',
  '--output-format',
  'stream-json',
  '--verbose',
]
const HOSTED = ['--input-format', 'stream-json', '--permission-prompt-tool', 'stdio']

async function observe(bench: Bench, agent: Agent, scenario: Scenario): Promise<JsonObject[]> {
  // One path for both, so that paths can be compared too.
  const cwd = join(bench.scratch, 'project')
  rmSync(cwd, { recursive: true, force: true })
  put(join(cwd, 'a.txt'), 'one\n')
  const { flags = [], hostSays, exitCode = 0 } = scenario
  let requests = 0
  const model = startModel(() => {
    const replies = scenario.replies(cwd)
    return replies[Math.min(requests++, replies.length - 1)] ?? ''
  })
  try {
    const child = spawn(agent.executable, [...(hostSays ? HOSTED : ['-p', PROMPT]), ...FLAGS, ...flags], {
      cwd,
      env: { ...cleanEnv(newSeat(bench, agent, cwd)), ...agent.setup(model.url).env },
      stdio: ['pipe', 'pipe', 'ignore'],
      signal: bench.signal,
      timeout: 120_000,
      killSignal: 'SIGKILL',
    })
    const closed = once(child, 'close')
    const send = (frame: object) => child.stdin.write(`${JSON.stringify(frame)}\n`)
    if (hostSays) send({ type: 'user', message: { role: 'user', content: PROMPT } })
    else child.stdin.end()
    const printed: JsonObject[] = []
    for await (const line of createInterface({ input: child.stdout })) {
      const frame: JsonObject = JSON.parse(line)
      printed.push(frame)
      const { type, request_id } = frame
      if (type === 'control_request')
        send({ type: 'control_response', response: { subtype: 'success', request_id, response: hostSays } })
      if (type === 'result') child.stdin.end()
    }
    const [code] = await closed
    if (code !== exitCode || printed.at(-1)?.type !== 'result')
      throw new Error(`${scenario.name}: ${agent.name} ended with ${code} after ${printed.map(labelOf).join(', ')}`)
    return printed
  } finally {
    await model.stop()
  }
}

export const frames: Part = {
  name: 'frames',
  peers: ['claude'],
  async run(bench) {
    const claude = bench.agents.find(({ name }) => name === 'claude')
    if (!claude) return
    const all: Comparison[] = []
    for (const scenario of SCENARIOS) {
      const [theirs, ours] = [await observe(bench, claude, scenario), await observe(bench, bench.latigo, scenario)]
      all.push(compare(scenario.name, theirs, ours))
    }
    const used = new Set(all.flatMap(({ intended }) => intended))
    const unexpected = [
      ...all.flatMap((each) => each.unexpected),
      ...INTENDED.filter(({ name }) => !used.has(name)).map(({ name }) => `"${name}" is listed, and was not seen`),
    ]
    for (const line of unexpected) console.error(line)
    bench.note({ label: 'Scenarios' }, 'latigo', all.length)
    bench.note(
      { label: 'Facts compared with Claude Code' },
      'latigo',
      all.reduce((sum, { facts }) => sum + facts, 0),
    )
    bench.note({ label: 'Kinds of difference that the manual lists' }, 'latigo', used.size)
    bench.note({ label: 'Other differences', under: 1 }, 'latigo', unexpected.length)
  },
}
