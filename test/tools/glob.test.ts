import { expect, test } from 'bun:test'
import { symlinkSync, utimesSync } from 'node:fs'
import { runCalls, scenario } from '../support/scenario'
import { glob, play, REPOSITORY, texts } from './file-calls'

const empty = (names: string[]) => Object.fromEntries(names.map((name) => [name, '']))

test('patterns match as they do in a shell, and a bare one at any depth', async () => {
  const page = 'app/(auth)/[id]/page.tsx'
  const s = await scenario({
    files: empty(['a.ts', '-x.md', '.ci/run', 'src/b.ts', 'src/deep/c.js', 'test/d.ts', page]),
  })
  const cases: [string, object, string[]][] = [
    ['*.ts', {}, ['a.ts', 'src/b.ts', 'test/d.ts']],
    ['./*.ts', {}, ['a.ts']],
    ['src/*', {}, ['src/b.ts']],
    ['src/', {}, ['src/b.ts', 'src/deep/c.js']],
    ['src/**/*.{js,ts}', {}, ['src/b.ts', 'src/deep/c.js']],
    ['src/**/*.@(js|ts)', {}, ['src/b.ts', 'src/deep/c.js']],
    ['{src,test}/?.ts', {}, ['src/b.ts', 'test/d.ts']],
    ['*.ts', { path: 'src' }, ['src/b.ts']],
    ['deep/*', { path: s.path('src') }, ['src/deep/c.js']],
    [s.path('test/*.ts'), {}, ['test/d.ts']],
    ['-x*', {}, ['-x.md']],
    ['run', {}, ['.ci/run']],
    [page, {}, [page]],
    ['**/(auth)/**/*.tsx', {}, [page]],
    ['absent/*.ts', {}, ['No files match.']],
  ]
  const results = await play(
    s,
    cases.map(([pattern, options]) => glob(pattern, options)),
  )
  expect(results.map(({ text }, index) => [cases[index]![0], text.split('\n').sort()])).toEqual(
    cases.map(([pattern, , found]) => [pattern, found]),
  )
})

test('the newest hundred files come first, with a note of the rest', async () => {
  const names = Array.from({ length: 105 }, (_, index) => `${index}.txt`)
  const s = await scenario({ files: empty(names) })
  for (const [index, name] of names.entries()) utimesSync(s.path(name), index, index)
  const lines = (await play(s, [glob('*.txt')]))[0]!.text.split('\n')
  expect(lines).toEqual([...names.slice(5).reverse(), expect.stringContaining('100 of 105 files')])
})

test('ignored files are listed only when nothing else matches, and packages only when named', async () => {
  const { results } = await runCalls(
    ['*.js', '.env', 'HEAD', 'index.js', '**/node_modules/p/*.js'].map((pattern) => glob(pattern)),
    {
      files: {
        ...REPOSITORY,
        ...empty(['a.js', 'dist/a.js', '.env', 'node_modules/p/index.js']),
        '.gitignore': 'dist\n.env\nnode_modules\n',
      },
    },
  )
  const [none, note] = ['No files match.', '\n[Only ignored files match.]']
  expect(texts(results)).toEqual(['a.js', `.env${note}`, none, none, `node_modules/p/index.js${note}`])
})

test('links to files are listed, unless ignored or denied, and no other link is', async () => {
  const s = await scenario({
    files: {
      ...REPOSITORY,
      ...empty(['AGENTS.md', 'secret.md', 'sub/a.txt', '../outside/far.md']),
      '.gitignore': 'ignored.md\n',
    },
  })
  const links = {
    'CLAUDE.md': 'AGENTS.md',
    'sub/é: x.md': '../AGENTS.md',
    'ignored.md': 'AGENTS.md',
    'alias.md': 'secret.md',
    'door.md': '../outside',
    'dangling.md': 'gone',
    'loop.md': 'loop.md',
  }
  for (const [name, target] of Object.entries(links)) symlinkSync(target, s.path(name))
  const results = await play(s, [glob('*.md'), glob('sub/*.md')], { args: ['--disallowedTools', 'Read(./secret.md)'] })
  expect(texts(results)).toEqual(['AGENTS.md\nCLAUDE.md\nsub/é: x.md', 'sub/é: x.md'])
})
