// A sample of `npm run bench -- faults`, proof that its checks can fail, and what it has found.
import { expect, test } from 'bun:test'
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { anthropic } from './support/fake/anthropic/protocol'
import { chat } from './support/fake/chat/protocol'
import { gemini } from './support/fake/gemini/protocol'
import { responses } from './support/fake/responses/protocol'
import type { ModelRequest, Protocol } from './support/fake/types'
import { startProcess } from './support/process'
import { call, needs, runCalls, scenario } from './support/scenario'

const LATIGO = process.env.LATIGO_TEST_EXECUTABLE
const withMounts = needs('unshare', '--map-root-user', '--mount', 'true')

/** `script` stands in for Latigo. */
async function faults(firstSeed: number, seeds: number, script = `exec '${LATIGO}' "$@"`) {
  const s = await scenario({ files: { latigo: `#!/bin/sh\n${script}\n` } })
  chmodSync(s.path('latigo'), 0o755)
  const args = ['faults', '--json', `--latigo=${s.path('latigo')}`, `--first-seed=${firstSeed}`, `--seeds=${seeds}`]
  const main = join(import.meta.dir, '../bench/main.ts')
  const [report] = (await startProcess(process.execPath, [main, ...args], { cwd: s.repo, env: s.env }).done).json
    .reports
  return report
}

withMounts(
  'under a sample of seeded faults, each run ends well or clearly, resumes and leaves no orphan',
  async () => {
    const { failures, rows } = await faults(1, 8)
    expect(failures).toEqual([])
    const met = rows.filter(({ medians }: any) => medians.latigo > 0).map(({ label }: any) => label)
    expect(met).toEqual(expect.arrayContaining(['full disk: clear error', 'signal: stopped', 'all runs: done in part']))
  },
  240_000,
)

for (const [reason, afterwards] of [
  ['said: TypeError', 'echo TypeError >&2'],
  ['the server objects', 'rm -r "$HOME"/.latigo/projects'],
  ['left orphans: sleep 600', 'case $* in *--continue*) ;; *) sleep 600 >/dev/null 2>&1 & esac'],
])
  withMounts(
    `the benchmark fails a run with "${reason}"`,
    async () => {
      const { failures } = await faults(11, 1, `'${LATIGO}' "$@"; code=$?; ${afterwards}; exit $code`)
      expect(failures[0].reason).toContain(reason)
    },
    120_000,
  )

withMounts(
  'the benchmark takes an error for clear only once the retries are used up',
  async () => {
    // Seed 282 is four 529s in a row, and seed 31 is one stalled stream.
    const { failures, rows } = await faults(282, 1)
    expect(failures).toEqual([])
    expect(rows.find(({ label }: any) => label === 'all runs: clear error').medians.latigo).toBe(1)
    const hasty = await faults(31, 1, `CLAUDE_CODE_MAX_RETRIES=0 exec '${LATIGO}' "$@"`)
    expect(hasty.failures[0].reason).toContain('gave up with retries to spare')
  },
  240_000,
)

withMounts(
  'the benchmark fails a run whose background job never starts',
  async () => {
    const { failures } = await faults(31, 1, `exec '${LATIGO}' "$@" '--disallowedTools=Bash(sleep 602)'`)
    expect(failures[0].reason).toContain('without its job')
  },
  120_000,
)

/** A reply with a call, as `change` leaves its stream. */
const changed =
  (protocol: Protocol, change: (events: string) => string) =>
  ({ body }: ModelRequest) => {
    const step = { text: 'words', calls: [call('Read', { file_path: 'a' })] }
    const frames = protocol.stream({
      step,
      body,
      serial: 1,
      usage: { input: 4321, output: 1, cacheRead: 0, cacheWrite: 0 },
    })
    const events = frames.map(({ data }) => data).join('')
    expect(change(events)).not.toBe(events)
    return { status: 200, headers: { 'content-type': 'text/event-stream' }, body: change(events) }
  }

for (const protocol of [anthropic, chat, responses, gemini])
  test(`a reply with a value of the wrong type is asked for again, unless that is only a count (${protocol.name})`, async () => {
    const s = await scenario({
      protocol: protocol.name,
      files: { a: 'the file' },
      script: [
        changed(protocol, (events) => events.replaceAll('"Read"', '7')),
        changed(protocol, (events) => events.replaceAll('4321', '"many"')),
        changed(protocol, (events) => events.replaceAll('"words"', '{}')),
        { text: 'done' },
      ],
    })
    const { json } = await s.run(['-p', 'go', '--output-format', 'json'])
    expect(json.result).toBe('done')
    expect(json.usage.input_tokens).toBeNumber()
    expect(s.requests.map(({ results }) => results.length)).toEqual([0, 0, 1, 1])
    expect(s.logEntries().filter(({ kind }) => kind === 'assistant')).toHaveLength(2)
  })

test.each(['added', 'done'])('an item whose `%s` event has another index counts once', async (event) => {
  const renumber = (line: string) =>
    line.includes(`output_item.${event}`) ? line.replace(/"output_index":/, '"output_index":5') : line
  const s = await scenario({
    protocol: 'responses',
    files: { a: 'the file' },
    script: [changed(responses, (events) => events.split('\n').map(renumber).join('\n')), { text: 'done' }],
  })
  expect(await s.run(['-p', 'go'])).toMatchObject({ code: 0, stdout: 'done\n' })
  expect(s.requests[1].results).toHaveLength(1)
})

test('a reply that cannot be read, or is empty, is reported in plain words', async () => {
  const unreadable = changed(responses, (events) => events.replace(/"arguments":"\{(\\.|[^"])*"/g, '"arguments":7'))
  const empty = { status: 200, body: '' }
  const s = await scenario({ protocol: 'responses', script: [unreadable, unreadable, empty, { text: 'done' }] })
  const { stdout, stderr } = await s.run(['-p', 'go'])
  expect(stdout).toBe('done\n')
  expect(stderr).toMatch(/broke off: it does not have the form.*broke off: it was empty/s)
})

const DEEP = '['.repeat(50_000) + ']'.repeat(50_000)

for (const [protocol, before, added] of [
  [chat, '"content":"words"', `"reasoning_details":[{"type":"other","more":${DEEP}}]`],
  [responses, '"type":"function_call"', `"more":${DEEP}`],
] as const)
  test(`a reply is asked for again if what is kept for its replay is nested too deeply (${protocol.name})`, async () => {
    const deep = changed(protocol, (events) => events.replaceAll(before, `${added},${before}`))
    const s = await scenario({ protocol: protocol.name, script: [deep, { text: 'done' }] })
    expect(await s.run(['-p', 'go'])).toMatchObject({ code: 0, stdout: 'done\n' })
    expect(s.requests[1].results).toEqual([])
  })

test('an MCP answer of the wrong form is reported in a sentence', async () => {
  const toy = { command: 'sh', args: [join(import.meta.dir, '../bench/parts/faults/server.sh'), 'garbage', 'died'] }
  const { results } = await runCalls([call('mcp__toy__ask')], {
    args: [`--mcp-config=${JSON.stringify({ mcpServers: { toy } })}`],
    env: { LATIGO_MCP_WAIT_MS: '25000' },
  })
  expect(results[0]).toMatchObject({ isError: true, text: expect.stringMatching(/^.*does not have the form.*$/) })
})
