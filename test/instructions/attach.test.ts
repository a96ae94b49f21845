import { expect, test } from 'bun:test'
import { link, opening, project } from './helpers'

const files = { 'a.txt': 'R_A', 'a b.txt': 'R_SPACE', 'lines.txt': 'R_1\nR_2\nR_3\nR_4\n' }

test.each([
  ['Compare @a.txt, (@"a b.txt") and @a.txt.', ['A', 'SPACE']],
  ['@lines.txt#L2-3 and @"lines.txt"#L1', ['2', '3', '1']],
  ['@a.txt를 봐', ['A']],
  ['See @a.txt:12:3.', ['A']],
  ['Ask @someone or me@a.txt about @types/node and `@a.txt`', []],
])('%s', async (prompt, marks) => {
  const s = await project(files)
  expect(await opening(s, [], {}, prompt)).toMatchObject({ marks, stderr: '' })
  expect(s.logEntries().find(({ kind }) => kind === 'user').content).toEqual([{ type: 'text', text: prompt }])
})

test('what Read would refuse or ask about is reported, and not sent', async () => {
  const s = await project({ ...files, '../far.txt': 'R_FAR', 'blob.bin': '\0\0R_BIN' })
  link(s, 'near.txt', '../far.txt')
  const prompt = '@a.txt @../far.txt @near.txt @src/absent.ts @blob.bin @lines.txt#L9'
  const { marks, stderr } = await opening(s, ['--disallowedTools', 'Read(a.txt)'], {}, prompt)
  expect(marks).toEqual([])
  for (const warning of [
    '@a.txt was not attached: reading it is denied',
    'far.txt was not attached: reading it needs approval',
    '@near.txt was not attached',
    '@src/absent.ts was not attached: there is no such file',
    '@lines.txt was not attached',
  ])
    expect(stderr).toContain(warning)
})

test('a folder is listed, a long file is cut as Read cuts it, and their instructions come along', async () => {
  const s = await project({
    'lib/CLAUDE.md': 'R_LIB',
    'lib/long.txt': 'a line of text\n'.repeat(20_000),
    'lib/closed.txt': '',
    'lib/sub/a': '',
  })
  const { text, marks, stderr } = await opening(
    s,
    ['--disallowedTools', 'Read(lib/closed.txt)'],
    {},
    '@lib/ @lib/long.txt',
  )
  expect(marks).toEqual(['LIB'])
  expect(text).toContain('CLAUDE.md\nlong.txt\nsub/\n')
  expect(text).toContain('of 20000. Continue with offset')
  expect(stderr).toContain('@lib/long.txt has 20000 lines, and only the first')
})

test('an image goes with the prompt', async () => {
  const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
  const s = await project({ 'shot.png': Buffer.from(pixel, 'base64') })
  await opening(s, [], {}, 'See @shot.png')
  expect(s.requests[0].images).toHaveLength(1)
})

test('piped text attaches nothing', async () => {
  const { marks } = await opening(await project(files), [], { stdin: '@lines.txt' }, 'See @a.txt')
  expect(marks).toEqual(['A'])
})

test.each([
  [false, 1],
  [true, 0],
])('client_composed: %s', async (client_composed, attached) => {
  const s = await project(files)
  const stdin = JSON.stringify({ type: 'user', client_composed, message: { role: 'user', content: '@a.txt' } })
  await s.run(['-p', '--input-format', 'stream-json', '--output-format', 'stream-json'], { stdin })
  expect(s.requests[0].text.split('R_A')).toHaveLength(attached + 1)
})
