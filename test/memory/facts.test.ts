import { expect, test } from 'bun:test'
import { existsSync, readdirSync } from 'node:fs'
import { DONE, remembering } from './helpers'

type World = Awaited<ReturnType<typeof remembering>>

/** Has a session summarised with these facts. Memory is off for its first turn, so that nothing is picked. */
async function summarise(s: World, facts: string[], args: string[] = [], env = {}) {
  const text = `## Goal\nTo do the thing that was asked.\n\n## Lasting facts\n${facts.map((fact) => `- ${fact}\n`).join('')}`
  s.script([DONE, { text }].map((step) => ({ ...step, breaksPrefix: true })))
  await s.run(['-p', 'go'], { env: { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' } })
  const run = await s.run(['-p', '/compact', '--continue', ...args], { env })
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('/uncompact') })
  return run
}

test("a summary's facts go to a topic file once, newest first, with one line in the index", async () => {
  const s = await remembering({ memory: { 'MEMORY.md': '\uFEFF# Mine\r\n- kept' } })
  await summarise(s, ['Uses `pnpm`.', 'Likes tabs'])
  await summarise(s, ['uses pnpm', '배포는 금요일 금지'])
  expect(s.read(`${s.folder}/lasting-facts.md`)).toMatch(
    /^---\nname: .+\ndescription: .+\n---\n\n- 배포는 금요일 금지\n- Uses `pnpm`.\n- Likes tabs\n$/,
  )
  expect(s.read(`${s.folder}/MEMORY.md`)).toMatch(/^\uFEFF# Mine\r\n- kept\r\n- .+\(lasting-facts.md\).+\r\n$/)
  expect(readdirSync(s.folder).sort()).toEqual(['MEMORY.md', 'lasting-facts.md'])
})

test('facts are saved whole and shown to the user, without filler or keys', async () => {
  const s = await remembering()
  const { stderr } = await summarise(s, ['N/A', 'Never use C# here', 'The key is sk-ant-0123456789abcdef', 'Tabs'])
  expect(s.read(`${s.folder}/lasting-facts.md`)).toEndWith('---\n\n- Never use C# here\n- Tabs\n')
  expect(stderr).toContain('lasting-facts.md: Never use C# here | Tabs')
})

test.each([
  ['there are none', [], [], {}],
  ['memory is off', ['A fact'], [], { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' }],
  ['plan mode is on', ['A fact'], ['--permission-mode', 'plan'], {}],
  ['a rule denies the index', ['A fact'], ['--disallowedTools', 'Edit(~/**/MEMORY.md)'], {}],
  ['a rule denies Write', ['A fact'], ['--disallowedTools', 'Write'], {}],
])('no facts are saved when %s', async (_, facts, args, env) => {
  const s = await remembering()
  await summarise(s, facts, args, env)
  expect(existsSync(s.folder)).toBe(false)
})

test('a file that cannot be changed is named and left as it is, and the compaction goes on', async () => {
  const s = await remembering({ memory: { 'lasting-facts.md': 'binary\0' } })
  const { stderr } = await summarise(s, ['A fact'])
  expect(stderr).toMatch(/not saved to memory.*lasting-facts.md/)
  expect(s.read(`${s.folder}/lasting-facts.md`)).toBe('binary\0')
})
