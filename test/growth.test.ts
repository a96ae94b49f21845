import { expect, test } from 'bun:test'
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { memoizeRuns } from '../src/core/memoize'
import { bodyWriter } from '../src/providers/body'
import { keepForReceipt, receiptOf } from '../src/session/receipt'
import { startProcess } from './support/process'
import { needs, scenario } from './support/scenario'

const TINY = '--json --runs 1 --steps 2 --long 1 --files 20 --sessions 10 --output-mb 1 --soak-steps 100'.split(' ')
const LONG_MS = 180_000
const onLinux = process.platform === 'linux' ? needs('git') : test.skip

/** `before` is a command that runs ahead of Latigo. */
async function reportOf(part: string, before = '') {
  const s = await scenario({
    files: { latigo: `#!/bin/sh\n${before}\nexec '${process.env.LATIGO_TEST_EXECUTABLE}' "$@"\n` },
  })
  chmodSync(s.path('latigo'), 0o755)
  const args = [join(import.meta.dir, '../bench/main.ts'), part, '--latigo', s.path('latigo'), ...TINY]
  return (await startProcess(process.execPath, args, { cwd: s.repo, env: s.env }).done).json.reports[0]
}

needs('git')(
  'the growth benchmark proves five jobs at two sizes',
  async () => {
    const { rows, failures } = await reportOf('growth')
    expect(failures).toEqual([])
    expect(rows).toHaveLength(25)
    for (const { medians, ratio } of rows) {
      expect(medians.usual).toBeGreaterThan(0)
      expect(ratio).toBe(medians['ten times'] / medians.usual)
    }
  },
  LONG_MS,
)

onLinux(
  'the soak compacts, starts subagents, runs hooks and takes its samples',
  async () => {
    const { rows, failures } = await reportOf('soak')
    expect(failures).toEqual([])
    const figures = Object.fromEntries(rows.map(({ label, medians }) => [label, medians]))
    expect(figures.Subagents).toEqual({ 'whole run': 5 })
    expect(figures.Compactions['whole run']).toBeGreaterThan(0)
    expect(figures['Resident MiB, median']['last fifth']).toBeGreaterThan(10)
    expect(figures['Open descriptors, median']['last fifth']).toBeGreaterThan(3)
    expect(figures['Child processes, median']['second fifth']).toBeGreaterThan(0)
  },
  LONG_MS,
)

onLinux(
  'the soak fails a run that skips a hook',
  async () => {
    const { failures } = await reportOf('soak', `sed -i 's/"Bash"/"Nothing"/' "$HOME/.latigo/settings.json"`)
    expect(failures[0].reason).toContain('The PreToolUse hook ran 0 times')
  },
  LONG_MS,
)

test("a request's bytes are its JSON, however often its items are sent", () => {
  const write = bodyWriter()
  const item = fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: 'binary' }))
  const field = fc.oneof(fc.jsonValue(), fc.array(item), fc.constant(undefined))
  fc.assert(
    fc.property(fc.dictionary(fc.string(), field), fc.array(item), (rest, messages) => {
      for (const request of [rest, { ...rest, messages }, { messages: messages.toReversed(), ...rest }]) {
        using body = write(request)
        expect(new TextDecoder().decode(body.options.body)).toBe(JSON.stringify(request))
      }
    }),
    { seed: 1 },
  )
})

test('a run of messages is encoded again only when it differs', () => {
  const encode = memoizeRuns((run: readonly { text: string }[]) => run.map(({ text }) => text))
  const [a, b, c] = [{ text: 'a' }, { text: 'b' }, { text: 'c' }]
  expect(encode([a, b])).toBe(encode([a, b]))
  expect([encode([a, c]), encode([a]), encode([a, c, b])]).toEqual([['a', 'c'], ['a'], ['a', 'c', 'b']])
})

test('a turn keeps for its receipt no output, and no call that changed and checked nothing', () => {
  const content = [{ type: 'text', text: 'A long output' }]
  const checked = { checks: [{ command: 'pytest', exitCode: 0 }], mayEditAfterChecks: false }
  const facts = [
    { kind: 'assistant', parts: content },
    { kind: 'tool_result', callId: 'read', content },
    { kind: 'tool_result', callId: 'again', content, view: { type: 'shell', checked } },
    { kind: 'compact', state: { messages: [{ kind: 'user', content }] } },
    { kind: 'changes', callId: 'again', files: [{ path: 'a.txt', after: { type: 'file' } }] },
    { kind: 'tool_result', callId: 'again', content },
  ]
  const kept = []
  for (const fact of facts) keepForReceipt(kept, fact)
  expect(kept.map(({ callId }) => callId)).toEqual(['again', 'again', 'again'])
  expect(JSON.stringify(kept)).not.toContain('A long output')
  expect(receiptOf(kept, () => true)).toMatchObject({ filesChanged: ['a.txt'], editedAfterLastCheck: true })
})
