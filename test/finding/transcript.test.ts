import { expect, test } from 'bun:test'
import { statSync, writeFileSync } from 'node:fs'
import { call, scenario } from '../support/scenario'
import { holdOpen, reply, sessions, store, toolUse, user } from './helpers'

const ending = (filesChanged: string[], command: string) => ({
  kind: 'turn_end',
  outcome: { reason: 'completed' },
  receipt: { filesChanged, checks: [{ command, exitCode: 1 }], editedAfterLastCheck: false },
})

test('show reads a session that is open, and changes nothing', async () => {
  const s = await scenario()
  const id = await holdOpen(s, 'hello')
  const before = s.read(s.logPath())
  const { stdout } = await sessions(s, ['show'])
  expect(stdout).toContain(`Session: ${id}`)
  expect(stdout).toMatch(/\nPrompt 1, .*\n> hello\n\n {2}ok\n/)
  expect(s.read(s.logPath())).toBe(before)
})

test('show numbers the live prompts, and mentions what else happened', async () => {
  const s = await scenario()
  const files = [{ path: 'a.txt' }]
  const { id } = store(s, [
    user('one'),
    { ...reply('Prompt 9, forged'), id: 'kept' },
    user('abandoned'),
    { kind: 'rewind', parent: 'kept', left: null, parentTime: '' },
    { kind: 'undo', reverses: [], files },
    { kind: 'redo', undo: 'u', files },
    { kind: 'compact', stage: 'summary', dropped: [], state: { messages: [], notices: {}, todos: [] } },
    user('two'),
    ending(['a.txt'], 'npm test'),
  ])
  const { stdout } = await sessions(s, ['show', id.slice(0, 8)])
  expect([...stdout.matchAll(/^Prompt (\d).*\n?(.*)/gm)].map((match) => match.slice(1).join())).toEqual([
    '1,> one',
    '2,> two',
  ])
  expect(stdout).toMatch(/rewound.*Undo .*a\.txt.*Redo .*Compacted.*Receipt.*Check failed with exit code 1: npm test/s)
})

test.each(['show', 'export'])('%s names what is wrong with a session', async (command) => {
  const s = await scenario()
  expect((await sessions(s, [command])).stderr).toContain('no sessions')
  const [newer, foreign] = [store(s, [user('a')], { version: 2 }), store(s, [])]
  writeFileSync(foreign.log, 'notes\n')
  const cases = { nope: 'No session has the id', [newer.id]: 'version 2', [foreign.id]: 'not a Latigo session log' }
  for (const [key, message] of Object.entries(cases))
    expect(await sessions(s, [command, key])).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    })
})

test('both exports hold the diffs, the changed files and every decision of a real run', async () => {
  const s = await scenario({
    files: { 'a.txt': 'old line\n', seed: 'hunter2' },
    script: [
      { calls: [call('Read', { file_path: 'a.txt' })] },
      { calls: [call('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' })] },
      { calls: [call('Bash', { command: 'cp seed .env' }), call('Bash', { command: 'touch forbidden' })] },
      { text: 'All **done**.' },
    ],
  })
  await s.run(['-p', 'Fix it', '--allowed-tools', 'Edit', 'Bash(cp *)', '--disallowed-tools', 'Bash(touch *)'])
  const reasons = s.logEntries().flatMap(({ decision }) => decision?.reason ?? [])
  expect(reasons).toHaveLength(4)
  for (const format of ['markdown', 'html']) {
    const { stdout } = await sessions(s, ['export', '--format', format])
    for (const part of ['Fix it', '-old line', '+new line', 'Created .env', 'Denied', ...reasons])
      expect(stdout.replaceAll('&quot;', '"')).toContain(part)
    expect(stdout).toContain(format === 'html' ? 'All <strong>done</strong>.' : '> All **done**.')
    expect(stdout).not.toContain('hunter2')
  }
})

test.each([
  '</title></pre></code>"><script>alert(1)</script><img src=x onerror=alert(1)>',
  '```\n````\n<script>alert(1)</script>\n`````',
  '` `` <script>alert(1)</script>\r\r<script>',
  '[a](javascript:alert(1)) [![b"<i>](http://x.test/b.png "c")](y) <http://x.test/>',
  '![a][b]\n\n[b]: http://x.test/alert(1)',
  '```"><script>alert(1)</script>\nx',
  'alert(1)\n```\nnever closed',
])('in both exports, %p stays text wherever it comes', async (text) => {
  const s = await scenario()
  const hunks = [{ oldStart: 1, oldLines: 0, newStart: 1, newLines: 1, lines: [`+${text}`] }]
  store(s, [
    { ...user(text), time: text },
    { ...reply(text), model: text },
    ...toolUse(text, { command: text, [text]: [text] }, text, { view: { type: 'diff', path: text, hunks } }),
    { kind: 'tool_start', callId: 'c', tool: text, decision: { verdict: 'deny', reason: text } },
    { kind: 'changes', callId: 'c', files: [{ path: text }] },
    { kind: 'undo', reverses: [], files: [{ path: text }] },
    ending([text], text),
  ])
  const page = (await sessions(s, ['export', '--format', 'html'])).stdout
  const markdown = Bun.markdown.html((await sessions(s, ['export'])).stdout)
  expect(page).toContain(`<meta http-equiv="Content-Security-Policy" content="default-src 'none';`)
  for (const html of [page, markdown]) {
    const live: string[] = []
    const onElement = ({ tagName, attributes }: HTMLRewriterTypes.Element) => {
      const names = [tagName, ...[...attributes].map(([name]) => name)]
      live.push(...names.filter((name) => /^(script|img|a|i|href|src|on.*)$/.test(name)))
    }
    new HTMLRewriter().on('*', { element: onElement }).transform(html)
    expect(live).toEqual([])
    expect(html).toMatch(/<h[23]>Receipt<\/h[23]>/)
  }
  expect(page).toContain(`<p>${Bun.escapeHTML(text).replaceAll('\r', '\ufffd')}</p>`)
})

test('the extension picks the format, and a file is replaced only with --force', async () => {
  const s = await scenario({ files: { 'mine.md': 'mine' } })
  store(s, [user('hello')])
  await sessions(s, ['export', '--output', 'a.html'])
  expect(s.read('a.html')).toStartWith('<!doctype html>')
  expect(statSync(s.path('a.html')).mode & 0o777).toBe(0o600)
  expect((await sessions(s, ['export', '--output', 'mine.md'])).stderr).toContain('already exists')
  expect(s.read('mine.md')).toBe('mine')
  await sessions(s, ['export', '--output', 'mine.md', '--force'])
  expect(s.read('mine.md')).toStartWith('# `hello`')
  expect((await sessions(s, ['export', '--output', 'no/a.md'])).stderr).toContain('Cannot write no/a.md')
})

test('show follows an undo and a redo', async () => {
  const s = await scenario({
    script: [{ calls: [call('Write', { file_path: 'a.txt', content: 'a' })] }, { text: 'ok' }],
  })
  await s.run(['-p', 'Write it', '--allowed-tools', 'Write'])
  const shownAfter = async (command: string) => {
    await s.run([command, '--yes'], { model: false })
    return (await sessions(s, ['show'])).stdout.match(/^(Prompt 1|-- .*)/gm)
  }
  expect(await shownAfter('undo')).toEqual([expect.stringContaining('rewound'), '-- Undo changed 1 file: a.txt'])
  expect(await shownAfter('redo')).toEqual([
    'Prompt 1',
    '-- Undo changed 1 file: a.txt',
    '-- Redo changed 1 file: a.txt',
  ])
})
