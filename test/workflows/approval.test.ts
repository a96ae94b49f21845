// Saved scripts, and what the user sees before any script starts.
import { expect, test } from 'bun:test'
import { symlinkSync } from 'node:fs'
import { ALLOW, always, DENY, DONE, host } from '../approvals/host'
import { scenario } from '../support/scenario'
import { openTerminal } from '../support/terminal'
import { ALLOWED, lastResult, workflow } from './helpers'

const FILE = '.latigo/workflows/sum.js'

test('with nobody to ask it is denied, and the flag is named', async () => {
  const s = await scenario({ script: [workflow({ script: 'return 1' }), DONE] })
  await s.run(['-p', 'go'])
  expect(lastResult(s)).toContain('--allowedTools Workflow would allow it')
})

test("an untrusted project's file does not run unasked, in any mode", async () => {
  const s = await scenario({ files: { [FILE]: 'return 6 * 7' }, script: [workflow({ name: 'sum' }), DONE] })
  await s.run([...ALLOWED, '--dangerously-skip-permissions'])
  expect(lastResult(s)).toMatch(/denied.*not trusted/)
  s.script([workflow({ name: 'sum' }), DONE])
  await s.run([...ALLOWED, '--trust', '--continue'])
  expect(lastResult(s)).toStartWith('42')
})

test('a file that changes while the user is asked is asked about again', async () => {
  const s = await scenario({ files: { [FILE]: 'return 1' }, script: [workflow({ name: 'sum' }), DONE] })
  const h = host(s, ['--trust'])
  const { questions } = await h.turn(() => {
    s.write(FILE, 'return 2')
    return ALLOW
  }, DENY)
  await h.finish()
  expect(questions).toHaveLength(2)
  expect(lastResult(s)).toContain('Permission denied')
})

test('nor does it run on an "always" that was given for the old text', async () => {
  const s = await scenario({ files: { [FILE]: 'return 1' }, script: [workflow({ name: 'sum' }), DONE] })
  const h = host(s, ['--trust'])
  await h.turn((question) => {
    s.write(FILE, 'return 2')
    return always(question)
  })
  await h.finish()
  expect(lastResult(s)).toContain('changed after it was shown')
})

test('a saved file is a command, however it was saved, and a broken one disables only itself', async () => {
  const source = "\uFEFFexport const meta = { description: '더하기' }\r\nreturn args.a + 1\r\n"
  const s = await scenario({
    files: {
      '../home/.claude/workflows/합 계.js': Buffer.from(source, 'utf16le'),
      [FILE]: Buffer.alloc(9),
      '.env': 'x',
    },
    script: [({ text }) => workflow(JSON.parse(/exactly (\{.*\}),/.exec(text)?.[1] ?? '{}')), DONE],
  })
  symlinkSync('../../.env', s.path('.latigo/workflows/link.js'))
  const { stdout } = await s.run(['-p', '/workflows'])
  for (const line of [/\/합-계 .*더하기/, /\/sum .*not text/, /\/link .*links to something/])
    expect(stdout).toMatch(line)
  await s.run(['-p', '/합-계 {"a": 41}', '--allowedTools', 'Workflow'])
  expect(lastResult(s)).toStartWith('42')
})

test('the terminal shows the script and its limits with the question', async () => {
  const s = await scenario({ script: [workflow({ script: 'const half = 21\nreturn half * 2' })] })
  const t = openTerminal(s)
  await t.say('go')
  await t.see('Run the workflow above, 2 lines?')
  await t.see('2 return half * 2')
  await t.see('Up to 1000 agents, 10 at once, with no budget.')
})

test('the terminal shows a script that a rule allows', async () => {
  const s = await scenario({ script: [workflow({ script: 'return 21 * 2' }), DONE] })
  const t = openTerminal(s, ['--allowedTools', 'Workflow'])
  await t.say('go')
  await t.see('1 return 21 * 2')
  await t.see('Up to 1000 agents')
  await t.see('done')
})
