// Not part of `npm test`: scripts/agent-sdks installs the SDKs, and runs this.
import { expect, test } from 'bun:test'
import { join } from 'node:path'
import { bash, made, told, write } from '../approvals/host'
import { mcp, stdio } from '../mcp/helpers'
import { startProcess } from '../support/process'
import { MODELS, type Scenario, scenario } from '../support/scenario'

const cache = process.env.AGENT_SDKS ?? ''
const add = mcp('add', { a: 2, b: 3 }, 'calc')

async function drive(s: Scenario, program: string, client: string, ...more: string[]) {
  const args = [join(cache, client), s.command([])[0]!, MODELS.anthropic, ...more]
  const run = await startProcess(program, args, { cwd: s.repo, env: { ...s.env, LATIGO_MCP_WAIT_MS: '25000' } }).done
  if (run.code !== 0) throw new Error(run.stderr)
  return run.json
}

test('the TypeScript SDK: turns, canUseTool, a hook, an in-process tool, an interrupt, a resume and a rewind', async () => {
  const s = await scenario({
    script: [
      { calls: [write('notes.txt', 'one\n'), add] },
      { text: 'written' },
      { calls: [bash('touch forbidden'), bash('touch crash')] },
      { text: 'refused' },
      { calls: [bash('touch interrupted')] },
      { text: 'still here' },
      { text: 'resumed' },
      { text: 'once', breaksPrefix: true },
    ],
  })
  expect(await drive(s, 'node', 'session.mjs', JSON.stringify(stdio()))).toEqual({
    hasCompact: true,
    hasPoet: true,
    asked: ['Write', 'mcp__calc__add', 'Bash'],
    hooked: ['forbidden', 'crash', 'interrupted'].map((name) => ({ command: `touch ${name}`, hasId: true })),
    results: [
      ['success', 'written'],
      ['success', 'refused'],
      ['error_during_execution', 'aborted_tools'],
      ['success', 'still here'],
      ['success', 'resumed'],
      ['success', 'once'],
    ],
    written: 'one\n',
    servers: ['calc connected', 'toy connected'],
    hasContext: true,
    read: 'one\n',
    isSameSession: true,
    dry: { canRewind: true, filesChanged: [s.path('notes.txt')], insertions: 0, deletions: 1 },
    afterDry: 'one\n',
    canRewind: true,
    afterRewind: null,
  })
  expect(told(s).slice(1, 4)).toEqual([
    'sum 5',
    expect.stringContaining('not that'),
    expect.stringContaining('crashed'),
  ])
  expect(made(s, 'forbidden', 'crash', 'interrupted')).toEqual([])
  expect(s.requests[0].system).toBe('')
  expect(s.requests[6].text).toContain('add 2 and 3')
}, 120_000)

test('the Python SDK: a query with a permission callback, a hook and an in-process tool', async () => {
  const s = await scenario({
    script: [
      { calls: [write('notes.txt'), add, bash('touch denied')] },
      { text: 'done' },
      { calls: [bash('sleep 2')], breaksPrefix: true },
      { text: 'slept' },
    ],
  })
  expect(await drive(s, join(cache, 'venv/bin/python'), 'query.py')).toEqual({
    asked: ['Write', 'mcp__calc__add', 'Bash'],
    hooked: ['Write'],
    results: [
      ['success', 'done'],
      ['success', 'slept'],
    ],
  })
  expect(told(s).slice(1, 3)).toEqual(['sum 5', expect.stringContaining('no commands')])
  expect(made(s, 'notes.txt', 'denied')).toEqual(['notes.txt'])
}, 120_000)
