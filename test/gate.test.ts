import { expect, test } from 'bun:test'
import { existsSync, symlinkSync } from 'node:fs'
import { SKIP_PERMISSIONS, STREAM_OUTPUT } from './headless/helpers'
import type { Call } from './support/fake/types'
import { call, scenario } from './support/scenario'

const SECRET = 'hunter2'
const read = (file_path: string) => call('Read', { file_path })
const grep = (path?: string, glob?: string) => call('Grep', { pattern: '.', output_mode: 'content', path, glob })

/** A project with links out of it, beside a folder whose name begins with the project's. */
async function attempt(calls: Call[], args: string[] = []) {
  const s = await scenario({
    files: {
      'src/a.txt': 'alpha\n',
      'n.ipynb': '{"cells":[],"metadata":{},"nbformat":4,"nbformat_minor":5}',
      '../repo-private/key.txt': SECRET,
      '../home/key.txt': SECRET,
    },
    script: [{ calls }, { text: 'done' }],
  })
  symlinkSync('../repo-private', s.path('out'))
  symlinkSync('../repo-private/key.txt', s.path('out.txt'))
  symlinkSync('../repo-private/gone.txt', s.path('dangling.txt'))
  symlinkSync('src/a.txt', s.path('in.txt'))
  const run = await s.run(['-p', 'go', ...STREAM_OUTPUT, ...args])
  const texts = s.requests[1]?.results.map(({ text }) => text) ?? []
  return { s, run, texts, denied: texts.map((text) => text.startsWith('Permission denied')) }
}

const changes = [
  call('Write', { file_path: 'new.txt', content: 'new' }),
  call('Edit', { file_path: 'src/a.txt', old_string: 'alpha', new_string: 'beta' }),
  call('NotebookEdit', { notebook_path: 'n.ipynb', edit_mode: 'insert', cell_type: 'code', new_source: '1' }),
  call('Bash', { command: 'touch ran' }),
]

test('reads inside the working directory run, as does the todo list', async () => {
  const { texts, denied } = await attempt([
    read('src/a.txt'),
    read('in.txt'),
    read('../repo/src/a.txt'),
    grep('src'),
    call('Glob', { pattern: 'src/*' }),
    call('TodoWrite', { todos: [{ content: 'Look', status: 'pending' }] }),
  ])
  expect(texts.slice(0, 5)).toEqual(['1\talpha', '1\talpha', '1\talpha', 'src/a.txt:1:alpha', 'src/a.txt'])
  expect(denied).not.toContain(true)
})

test('reads outside it are denied with the real path, however they get there', async () => {
  const calls = [
    ...['../repo-private/key.txt', 'src/../../repo-private/key.txt', '~/key.txt'].map(read),
    ...['out.txt', 'out/key.txt', 'dangling.txt'].map(read),
    ...['..', 'out', 'out.txt', '~'].map((path) => grep(path)),
    ...['../repo-private/*', 'out/*', '~/*'].map((pattern) => call('Glob', { pattern })),
    call('Glob', { pattern: '*', path: 'out' }),
  ]
  const { s, texts } = await attempt(calls)
  expect(texts).toEqual(calls.map(() => expect.stringMatching(/^Permission denied: .* outside the working directory/)))
  expect(texts[3]).toContain(s.path('../repo-private/key.txt'))
})

test('a search inside does not wander out through links or patterns', async () => {
  const { texts } = await attempt([
    grep(),
    grep('.', '../**'),
    ...['**/*', '{..,src}/**', '*/../../**', '*/*'].map((pattern) => call('Glob', { pattern })),
  ])
  expect(texts[0]).toContain('alpha')
  expect(texts.join('\n')).not.toMatch(new RegExp(`${SECRET}|key\\.txt`))
})

test('a link that a command makes is seen by the read that follows it', async () => {
  const calls = [call('Bash', { command: 'ln -sf ../repo-private/key.txt in.txt' }), read('in.txt')]
  expect((await attempt(calls, ['--allowedTools', 'Bash'])).denied).toEqual([false, true])
})

test('changing directory does not widen what may be read', async () => {
  const { texts } = await attempt([call('Bash', { command: 'cd ~' }), grep()], ['--allowedTools', 'Bash'])
  expect(texts).toHaveLength(2)
  expect(texts[1]).not.toContain(SECRET)
})

test('writes and commands are denied, and each denial is in the output and the log', async () => {
  const { s, run, texts } = await attempt(changes)
  const rules = [...['new.txt', 'src/**', 'n.ipynb'].map((path) => `Edit(/${s.path(path)})`), 'Bash(touch ran)']
  expect(texts.map((text) => /^Permission denied.*--allowedTools '(.*)' would allow it/.exec(text)?.[1])).toEqual(rules)
  expect(['new.txt', 'ran'].filter((name) => existsSync(s.path(name)))).toEqual([])
  expect(s.read('src/a.txt')).toBe('alpha\n')

  const ids = s.requests[1]?.results.map(({ id }) => id) ?? []
  expect(run.frames.at(-1).permission_denials).toEqual(
    changes.map(({ name, input }, index) => ({ tool_name: name, tool_use_id: ids[index], tool_input: input })),
  )
  expect(run.frames.filter(({ subtype }) => subtype === 'permission_denied')).toMatchObject(
    changes.map(({ name }, index) => ({ tool_name: name, tool_use_id: ids[index], message: expect.any(String) })),
  )
  expect(s.logEntries().flatMap(({ decision }) => decision?.verdict ?? [])).toEqual(changes.map(() => 'deny'))
})

test.each([
  [
    ['--allowedTools', 'Write,Bash'],
    [false, true, true, false],
  ],
  [
    ['--allowed-tools', 'Edit', 'Bash(*)'],
    [true, false, true, false],
  ],
  [
    ['--allowedTools', 'Bash(git status)', '*'],
    [true, true, true, true],
  ],
  [
    ['--add-dir', '.', '--permission-mode', 'dontAsk'],
    [true, true, true, true],
  ],
  [[SKIP_PERMISSIONS], [false, false, false, false]],
  [['--permission-mode=bypassPermissions'], [false, false, false, false]],
])('with %j, the denials of Write, Edit, NotebookEdit and Bash are %j', async (args, expected) => {
  const { s, denied } = await attempt(changes, args)
  expect(denied).toEqual(expected)
  expect([!existsSync(s.path('new.txt')), !existsSync(s.path('ran'))]).toEqual([denied[0], denied[3]] as boolean[])
})

test('--add-dir opens that folder for reading, and no other', async () => {
  const calls = [read('out.txt'), grep('../repo-private'), read('~/key.txt')]
  const { texts, denied } = await attempt(calls, ['--add-dir', 'out'])
  expect(denied).toEqual([false, false, true])
  expect(texts[0]).toContain(SECRET)
})

test("a session's saved output can be read, but not the logs beside it", async () => {
  const s = await scenario()
  s.script([
    { calls: [call('Bash', { command: 'seq 50000' })] },
    ({ results }) => {
      const [saved = ''] = results[0]?.text.match(/\/\S*\.latigo\/[^\s\]]*\w/) ?? []
      return { calls: [call('Read', { file_path: saved, offset: 25_000, limit: 1 }), read(s.logPath())] }
    },
    { text: 'done' },
  ])
  await s.run(['-p', 'go', '--allowedTools', 'Bash'])
  expect(s.requests[2]?.results[0]?.text).toStartWith('25000\t25000')
  expect(s.requests[2]?.results[1]?.text).toStartWith('Permission denied')
})
