import { expect, test } from 'bun:test'
import { scenario } from '../support/scenario'
import { expectRefusal, type Scenario, shell } from './helpers'

const promptOf = (s: Scenario) => s.requests[0]?.body.messages[0].content.at(-1).text

test.each([
  ['follows the argument', ['Review:'], 'a diff', 'Review:\na diff'],
  ['is the prompt when there is no argument', [], 'only this', 'only this'],
  ['adds nothing when it is blank', ['Review:'], ' \n', 'Review:'],
  ['may be UTF-16, as PowerShell writes it', [], Buffer.from('\uFEFFcafé', 'utf16le'), 'café'],
])('piped input %s', async (_, args, stdin, prompt) => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  expect(await s.run(['-p', ...args], { stdin })).toMatchObject({ code: 0, stderr: '' })
  expect(promptOf(s)).toBe(prompt)
})

test('input can be redirected from a file, and starts where an earlier reader stopped', async () => {
  const s = await scenario({ files: { input: 'skipped\nthe rest' }, script: [{ text: 'ok' }] })
  await shell(s, '{ read -r _; $LATIGO -p; } < input').done
  expect(promptOf(s)).toBe('the rest')
})

test('a silent pipe is given up on with a note, unless --wait-for-stdin is passed', async () => {
  const [patient, hasty] = [await scenario({ script: [{ text: 'ok' }] }), await scenario({ script: [{ text: 'ok' }] })]
  const waiting = patient.start(['-p', 'go', '--wait-for-stdin'], { stdin: 'open' })
  const run = await hasty.run(['-p', 'go'], { stdin: 'open' })
  expect(run).toMatchObject({ code: 0, stdout: 'ok\n' })
  expect(run.stderr).toMatch(/stdin in 3 s.*--wait-for-stdin/)

  waiting.write('late')
  waiting.end()
  expect(await waiting.done).toMatchObject({ code: 0, stderr: '' })
  expect(promptOf(patient)).toBe('go\nlate\n')
})

test.each([
  ['binary', Buffer.from([0x7f, 0x45, 0, 0, 1, 2, 0]), 'not text'],
  ['huge', Buffer.alloc(10_000_001, 'x'), 'over 10 MB'],
])('%s piped input is refused', async (_, stdin, cause) => {
  const s = await scenario()
  expectRefusal(await s.run(['-p', 'go'], { stdin }), cause)
})

test('input that cannot be read is refused', async () => {
  expectRefusal(await shell(await scenario(), '$LATIGO -p go < .').done, 'Cannot read standard input')
})
