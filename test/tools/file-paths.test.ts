import { expect, test } from 'bun:test'
import { spawnSync } from 'node:child_process'
import { readdirSync, symlinkSync } from 'node:fs'
import { call, needs, runCalls, scenario } from '../support/scenario'
import { edit, failed, glob, grep, play, read, texts, write } from './file-calls'

test('a name with a look-alike space is found, unless two are alike', async () => {
  const { s, results } = await runCalls([read('at 1 PM.txt'), read('at 2 PM.txt')], {
    files: { 'at 1\u202fPM.txt': 'found', 'at 2\u202fPM.txt': 'narrow', 'at 2\u00a0PM.txt': 'wide' },
  })
  expect(failed(results)).toEqual([false, true])
  expect(results[0]!.text).toContain(s.path('at 1\u202fPM.txt'))
  expect(results[0]!.text).toEndWith('1\tfound')
  for (const name of ['at 2\\u202fPM.txt', 'at 2\\u00a0PM.txt']) expect(results[1]!.text).toContain(name)
})

test('a decomposed name is found by its composed form, and gets no twin', async () => {
  const name = '01_문서/보고.md'
  const onDisk = name.normalize('NFD')
  const { s, results } = await runCalls(
    [
      glob('01*/*.md'),
      glob('**/*보고*'),
      grep('old', { glob: '보고*' }),
      edit(name, 'old', 'new'),
      write('01_문서/b', ''),
    ],
    { files: { [onDisk]: 'old' } },
  )
  expect(texts(results).slice(0, 3)).toEqual([onDisk, onDisk, onDisk])
  expect(s.read(onDisk)).toBe('new')
  const folder = '01_문서'.normalize('NFD')
  expect(readdirSync(s.repo, { recursive: true }).sort()).toEqual([folder, `${folder}/b`, onDisk])
})

test('a link is judged by where it leads, and a search does not follow it out', async () => {
  const s = await scenario({ files: { inside: 'fine', '../outside/secret': 'MARKER' } })
  symlinkSync('inside', s.path('near'))
  symlinkSync('../outside/secret', s.path('far'))
  symlinkSync('../outside', s.path('door'))
  const escapes = [
    read('far'),
    edit('far', 'M', 'm'),
    grep('M', { path: 'door' }),
    glob('door/*'),
    glob('../outside/*'),
  ]
  const searches = [{}, { glob: '**' }, { glob: '../outside/*' }].map((options) =>
    grep('M', { output_mode: 'content', ...options }),
  )
  const results = await play(s, [...escapes, ...searches, read('near')], { args: [] })
  for (const { text } of results.slice(0, escapes.length)) expect(text).toMatch(/^Permission denied: .*\/outside/)
  expect(results.at(-1)!.text).toBe('1\tfine')
  expect(s.requests[1]!.text).not.toContain('MARKER')
  expect(s.read('far')).toBe('MARKER')
})

needs('mkfifo')('a pipe or a folder is refused at once, and a search steps over the pipe', async () => {
  const s = await scenario({ files: { 'folder/a': 'x' } })
  spawnSync('mkfifo', [s.path('pipe')])
  const uses = (path: string) => [
    read(path),
    write(path, 'x'),
    edit(path, 'x', 'y'),
    call('NotebookEdit', { notebook_path: path, new_source: 'x' }),
  ]
  const results = await play(s, [...uses('folder'), ...uses('pipe'), grep('x', { path: 'pipe' }), grep('x'), glob('*')])
  for (const { text } of results.slice(0, 4)) expect(text).toContain('is a folder, not a file')
  for (const { text } of results.slice(4, 9)) expect(text).toContain('not a regular file')
  expect(texts(results).slice(9)).toEqual(['folder/a', 'folder/a'])
})

test('a bad path gets an error that names the cause', async () => {
  const s = await scenario({ files: { 'src/auth.ts': 'x' } })
  symlinkSync('loop', s.path('loop'))
  symlinkSync('gone', s.path('dangling'))
  const inFile = `${s.path('src/auth.ts')} is a file, not a folder`
  const loop = `${s.path('loop')} leads into a loop of symbolic links`
  const dangling = `${s.path('dangling')} is a symbolic link to gone, which does not exist`
  const uses = (path: string) => [read(path), edit(path, 'a', 'b'), grep('x', { path }), glob('*', { path })]
  const cases = [
    [read('src/auth.js'), 'Did you mean src/auth.ts?'],
    [read('nowhere/a'), `The working directory is ${s.repo}`],
    [grep('x', { path: 'scr/x' }), 'does not exist'],
    [glob('*', { path: 'nowhere' }), 'does not exist'],
    [glob('*', { path: 'src/auth.ts' }), 'must be a folder'],
    [write('src/auth.ts/a', 'x'), inFile],
    [write('new/', 'x'), 'names a folder'],
    [write('n'.repeat(300), 'x'), 'name too long'],
    ...Object.entries({ 'src/auth.ts/a/b': inFile, loop, 'loop/a': loop, dangling, 'dangling/a': dangling }).flatMap(
      ([path, cause]) => uses(path).map((use) => [use, cause] as const),
    ),
    [read('a\0b'), 'NUL'],
  ] as const
  const results = await play(
    s,
    cases.map(([call]) => call),
  )
  expect(results).toMatchObject(cases.map(([, cause]) => ({ isError: true, text: expect.stringContaining(cause) })))
  expect(readdirSync(s.repo).sort()).toEqual(['dangling', 'loop', 'src'])
})

test('`..` after a link names the file that the shell would open, and is judged as that', async () => {
  const s = await scenario({ files: { f: 'near', '../outside/f': 'far', '../outside/deep/g': '' } })
  symlinkSync('../outside/deep', s.path('link'))
  expect((await play(s, [read('link/../f')], { args: [] }))[0]!.text).toMatch(/^Permission denied: .*\/outside\/f/)
  const results = await play(s, [
    call('Bash', { command: 'cat link/../f' }),
    read('link/../f'),
    edit('link/../f', 'a', 'o'),
  ])
  expect(texts(results).slice(0, 2)).toEqual(['far', '1\tfar'])
  expect(['f', '../outside/f'].map(s.read)).toEqual(['near', 'for'])
})
