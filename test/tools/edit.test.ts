import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { runCalls } from '../support/scenario'
import { edit, failed, read } from './file-calls'

test('an edit replaces its one match, and shows the lines as they now stand', async () => {
  const { s, results } = await runCalls([edit('a.txt', 'two', '2')], { files: { 'a.txt': 'one\ntwo\nthree\n' } })
  expect(s.read('a.txt')).toBe('one\n2\nthree\n')
  expect(results[0]).toMatchObject({ isError: false, text: 'Edited a.txt.\n1\tone\n2\t2\n3\tthree' })
})

test('several matches are refused with their lines, unless all are to be replaced', async () => {
  const { s, results } = await runCalls(
    [edit('some', 'x', 'y'), edit('overlap', 'aa', 'b'), edit('all', 'x', 'xx', { replace_all: true })],
    { files: { some: 'x\n-\nx\n', overlap: 'aaa', all: 'x\n-\nx\n' } },
  )
  expect(failed(results)).toEqual([true, true, false])
  expect(results[0]!.text).toContain('matches 2 places (lines 1, 3)')
  expect(results[2]!.text).toContain('in 2 places')
  expect(['some', 'overlap', 'all'].map(s.read)).toEqual(['x\n-\nx\n', 'aaa', 'xx\n-\nxx\n'])
})

test('dollar patterns in the new text are inserted as they are', async () => {
  const cases = ['$$', '$&', "$'", '$1', '$`'].flatMap((text) => [false, true].map((all) => ({ text, all })))
  const { s, results } = await runCalls(
    cases.map(({ text, all }, index) => edit(`${index}`, 'MARK', text, { replace_all: all })),
    { files: Object.fromEntries(cases.map((_, index) => [index, 'L MARK R'])) },
  )
  const previews = s.logEntries().flatMap((entry) => entry.view?.hunks[0].lines.at(-1) ?? [])
  expect(previews).toEqual(cases.map(({ text }) => `+L ${text} R`))
  for (const [index, { text }] of cases.entries()) {
    expect(s.read(`${index}`)).toBe(`L ${text} R`)
    expect(results[index]!.text).toEndWith(`1\tL ${text} R`)
  }
})

test('tabs match tabs, and spaces in their place get an error that points to the line', async () => {
  const source = 'if x:\n\t\ty()\n'
  const { s, results } = await runCalls(
    [edit('tabs.py', '\t\ty()', '\t\tz()'), edit('spaces.py', 'if x:\n        y()', 'if x:\n        z()')],
    { files: { 'tabs.py': source, 'spaces.py': source } },
  )
  expect(failed(results)).toEqual([false, true])
  expect(results[1]!.text).toContain('from line 2. The file uses tabs')
  expect(['tabs.py', 'spaces.py'].map(s.read)).toEqual(['if x:\n\t\tz()\n', source])
})

test('a typographic quote is written, and survives the next edit of its line', async () => {
  const { s } = await runCalls([edit('a', "it's", 'it’s'), edit('a', 'fine', 'good')], { files: { a: "it's fine\n" } })
  expect(s.bytes('a').toString('latin1')).toBe('it\xe2\x80\x99s good\n')
})

test('an edit that quotes a former body shows the closest text, and leaves a similar function alone', async () => {
  const sum = (name: string, field: string) =>
    `function ${name}(items) {\n  let sum = 0\n  for (const item of items) sum += item.${field}\n  return sum\n}\n`
  const rewritten = 'const price = (items) => add(items)\n'
  const { s, results } = await runCalls(
    [edit('a.js', sum('price', 'price'), rewritten), edit('a.js', sum('price', 'price'), 'gone\n')],
    { files: { 'a.js': sum('price', 'price') + sum('weight', 'weight') } },
  )
  expect(failed(results)).toEqual([false, true])
  expect(results[1]!.text).toContain('The closest text is at line 2:\n2\tfunction weight(items) {')
  expect(s.read('a.js')).toBe(rewritten + sum('weight', 'weight'))
})

test('text that is not found gets the likely reason', async () => {
  const { s, results } = await runCalls(
    [edit('a', '1\talpha\n2\tbeta', 'x'), edit('a', 'something else entirely', 'x'), edit('a', '\n\n\n', '\n')],
    { files: { a: 'alpha\nbeta\n' } },
  )
  expect(results[0]!.text).toContain('line numbers')
  expect(results[1]!.text).toContain('Nothing in the file is close')
  expect(results[2]!.text).toContain('Nothing in the file is close')
  expect(s.read('a')).toBe('alpha\nbeta\n')
})

test('an empty old_string creates a file, but never replaces one', async () => {
  const { s, results } = await runCalls(
    [edit('new/deep/a', '', 'made\n'), edit('kept', '', 'x'), edit('kept', 'old', 'old'), edit('absent', 'a', 'b')],
    { files: { kept: 'old\n' } },
  )
  expect(failed(results)).toEqual([false, true, true, true])
  expect(results[1]!.text).toContain('already has content')
  expect(results[2]!.text).toContain('nothing to change')
  expect(results[3]!.text).toContain('does not exist')
  expect([s.read('new/deep/a'), s.read('kept'), existsSync(s.path('absent'))]).toEqual(['made\n', 'old\n', false])
})

test('two edits of one file in one reply both land, every time', async () => {
  const names = Array.from({ length: 50 }, (_, index) => `${index}.txt`)
  const { s, results } = await runCalls(
    [...names.flatMap((name) => [edit(name, 'A', '1'), edit(name, 'B', '2')]), read('49.txt')],
    { files: Object.fromEntries(names.map((name) => [name, 'A\nB\n'])) },
  )
  expect(failed(results)).toEqual(Array(101).fill(false))
  expect(names.map(s.read)).toEqual(Array(50).fill('1\n2\n'))
  expect(results.at(-1)!.text).toBe('1\t1\n2\t2')
})
