import { expect, test } from 'bun:test'
import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync } from 'node:fs'
import { alive, needs, runCalls, scenario, until } from '../support/scenario'
import { failed, glob, grep, play, REPOSITORY, read, texts } from './file-calls'

const content = { output_mode: 'content' }
const needles = (names: string[]) => Object.fromEntries(names.map((name) => [name, 'needle\n']))

test('each option shapes the result', async () => {
  const cases: [string, object, string][] = [
    ['cat', {}, 'a.txt\nb.py'],
    ['cat', { type: 'py' }, 'b.py'],
    ['cat', { output_mode: 'count', '-i': true }, 'a.txt:2\nb.py:1'],
    ['cat', content, 'a.txt:2:a cat\nb.py:1:cat'],
    ['cat$', { ...content, path: 'b.py' }, '1:cat'],
    ['a cat', { ...content, '-n': false }, 'a.txt:a cat'],
    ['C.T', { ...content, '-o': true }, 'a.txt:4:CAT'],
    ['a cat', { ...content, '-A': 1 }, 'a.txt:2:a cat\na.txt-3-three'],
    ['a cat', { ...content, '-B': 1 }, 'a.txt-1-one\na.txt:2:a cat'],
    ['a cat', { ...content, '-C': 1 }, 'a.txt-1-one\na.txt:2:a cat\na.txt-3-three'],
    ['a cat', { ...content, context: 1, '-B': 0 }, 'a.txt:2:a cat\na.txt-3-three'],
    ['one.*cat', { ...content, multiline: true }, 'a.txt:1:one\na.txt:2:a cat'],
    ['cat', { head_limit: 1 }, 'a.txt\n[Partial: 1-1 of 2. Narrow the search, or continue with offset 1.]'],
    ['cat', { head_limit: 1, offset: 1 }, 'b.py'],
    ['cat', { offset: 5 }, 'offset 5 is past the 2 results.'],
    ['(?<=a )cat(?!s)', content, 'a.txt:2:a cat'],
    ['dog', {}, 'No matches.'],
  ]
  const { results } = await runCalls(
    cases.map(([pattern, options]) => grep(pattern, options)),
    {
      files: { 'a.txt': 'one\na cat\nthree\nthe CAT\n', 'b.py': 'cat\r\n' },
    },
  )
  expect(texts(results)).toEqual(cases.map(([, , text]) => text))
})

test('glob works in the forms that models write, from the working directory or from path', async () => {
  const [a, b, c, d, e] = ['a.ts', 'pkg/src/b.ts', 'pkg/src/c.tsx', 'src/d.test.ts', 'src/e.js']
  const s = await scenario({ files: needles([a, b, c, d, e, '../other/src/f.ts']) })
  const cases: [object, string[]][] = [
    [{ glob: '*.ts' }, [a, b, d]],
    [{ glob: '*.{ts,tsx}' }, [a, b, c, d]],
    [{ glob: '*.js,*.tsx' }, [c, e]],
    [{ glob: '*.js *.tsx' }, [c, e]],
    [{ glob: 'src/**/*.ts' }, [d]],
    [{ glob: './src/*' }, [d, e]],
    [{ glob: s.path('src/*.js') }, [e]],
    [{ glob: '!*.ts' }, [c, e]],
    [{ glob: '!src' }, [a]],
    [{ glob: '*.ts !*.test.ts' }, [a, b]],
    [{ glob: 'src/**', type: 'js' }, [e]],
    [{ glob: '*.ts', path: 'pkg' }, [b]],
    [{ glob: 'src/**/*.ts', path: 'pkg' }, [b]],
    [{ glob: 'src/**/*.ts', path: s.path('pkg') }, [b]],
    [{ glob: 'pkg/src/*.ts', path: 'pkg' }, [b]],
    [{ glob: 'src/*.ts', path: '../other' }, [s.path('../other/src/f.ts')]],
    [{ glob: '*.go' }, ['No matches.', '[No file fits the glob.]']],
  ]
  const results = await play(
    s,
    cases.map(([options]) => grep('needle', options)),
  )
  expect(results.map(({ text }, index) => [cases[index]![0], text.split('\n')])).toEqual(cases)
})

test('a glob that picks thousands of files searches them all', async () => {
  const names = Array.from({ length: 2100 }, (_, index) => `${1000 + index}.txt`)
  const { results } = await runCalls([grep('needle', { glob: '*.txt', head_limit: 0 })], { files: needles(names) })
  expect(results[0]!.text.split('\n')).toEqual(names)
})

test('ignored files are skipped, even under a wide glob, unless they are asked for', async () => {
  const { results } = await runCalls(
    [{}, { glob: '**/*' }, { glob: '*.js' }, { path: 'dist' }, { glob: '.env' }].map((options) =>
      grep('needle', options),
    ),
    {
      files: {
        ...REPOSITORY,
        ...needles(['.ci/run', '.git/config', '.env', 'a.js', 'a.min.js', 'dist/b.js']),
        '.gitignore': 'dist\n*.min.js\n.env\n',
      },
    },
  )
  const kept = '.ci/run\na.js'
  expect(texts(results)).toEqual([kept, kept, 'a.js', 'dist/b.js', '.env\n[Only ignored files match.]'])
})

test('a pattern, path or glob that begins with a dash is never taken for a flag', async () => {
  const { results } = await runCalls(
    [{}, { path: '--help' }, { glob: '--h*' }, { path: '-' }].map((options) => grep('--version', options)),
    { files: { '--help': 'use --version\n', '-': 'or --version\n' } },
  )
  expect(texts(results)).toEqual(['-\n--help', '--help', '--help', '-'])
})

test('a bad regex or type is an error that names it', async () => {
  const { results } = await runCalls([grep('a('), grep('a(', { glob: '*' }), grep('a', { type: 'klingon' })], {
    files: { a: 'a(\n' },
  })
  expect(failed(results)).toEqual([true, true, true])
  for (const index of [0, 1]) expect(results[index]!.text).toContain('unclosed group')
  expect(results[2]!.text).toContain('unrecognized file type: klingon')
})

test("a project's own copy of ripgrep is never run", async () => {
  const s = await scenario({ files: needles(['a.txt']) })
  for (const name of ['ripgrep', `ripgrep-${process.platform}-${process.arch}`]) {
    const folder = `node_modules/@vscode/${name}`
    s.write(`${folder}/package.json`, JSON.stringify({ name: `@vscode/${name}`, main: 'index.js' }))
    s.write(`${folder}/index.js`, `require('fs').writeFileSync('${s.path('ran')}', '')`)
    s.write(`${folder}/bin/rg`, `#!/bin/sh\n: > '${s.path('ran')}'\n`)
    chmodSync(s.path(`${folder}/bin/rg`), 0o755)
  }
  expect(texts(await play(s, [grep('needle'), glob('*.txt')], { args: [] }))).toEqual(['a.txt', 'a.txt'])
  expect(existsSync(s.path('ran'))).toBe(false)
})

test('a large result shows its head and tail, and names a file that needs no permission to read', async () => {
  const lines = Array.from({ length: 2000 }, (_, index) => `needle ${index + 1} ${'x'.repeat(30)}`)
  const s = await scenario({
    files: { a: lines.join('\n') },
    script: [
      { calls: [grep('needle', { ...content, head_limit: 0 })] },
      ({ results }) => ({ calls: [read(/is in (\S+)\]/.exec(results[0]!.text)![1]!, { offset: 1000, limit: 1 })] }),
      { text: 'done' },
    ],
  })
  await s.run(['-p', 'go'])
  const { text } = s.requests[1]!.results[0]!
  expect(text).toStartWith(`a:1:${lines[0]}\n`)
  expect(text).toEndWith(`\na:2000:${lines[1999]}`)
  expect(text).not.toContain('needle 1000 ')
  expect(s.requests[2]!.results[0]!.text).toStartWith(`1000\ta:1000:${lines[999]}\n`)
})

for (const signal of ['SIGKILL', 'SIGINT'] as const)
  needs('pgrep')(`a search that hangs does not outlive ${signal}`, async () => {
    const pattern = crypto.randomUUID()
    const s = await scenario({ files: { 'folder/a': '' }, script: [{ calls: [grep(pattern, { path: 'folder' })] }] })
    // ripgrep waits for ever to open this.
    spawnSync('mkfifo', [s.path('folder/.ignore')])
    const cli = s.start(['-p', 'go'])
    const find = (words: string) => spawnSync('pgrep', ['-f', words]).stdout.toString().match(/\d+/g)?.map(Number)
    await until(() => find(`^[^ ]*/rg .*${pattern}`))
    const pids = find(pattern) ?? []
    expect(pids.some(alive)).toBe(true)
    cli.kill(signal)
    await until(() => !pids.some(alive))
  })
