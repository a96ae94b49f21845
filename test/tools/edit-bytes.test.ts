import { expect, test } from 'bun:test'
import { spawnSync } from 'node:child_process'
import * as fc from 'fast-check'
import { replaceAt } from '../../src/tools/edit/replace'
import { runCalls } from '../support/scenario'
import { edit, failed, raw, read, write } from './file-calls'

test('an edit keeps the line endings, and a missing final one', async () => {
  const cases = [
    ['a\r\nb\r\nc\r\n', 'a\nb', 'a\nX\nb', 'a\r\nX\r\nb\r\nc\r\n'],
    ['a\r\nb\r\n', 'a\r\nb', 'a\r\nX\r\nb', 'a\r\nX\r\nb\r\n'],
    ['one\r\ntwo\r\n', 'one', 'ONE', 'ONE\r\ntwo\r\n'],
    ['a\r\nb\nc\r\n', 'b', 'B', 'a\r\nB\nc\r\n'],
    ['a\r\nb\r\nc\r\n', 'b\n', '', 'a\r\nc\r\n'],
    ['a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
    ['x\ny', 'x', 'z', 'z\ny'],
  ] as const
  const { s } = await runCalls(
    cases.map(([, from, to], index) => edit(`${index}`, from, to)),
    { files: Object.fromEntries(cases.map(([before], index) => [index, before])) },
  )
  expect(cases.map((_, index) => s.read(`${index}`))).toEqual(cases.map(([, , , after]) => after))
})

test('an overwritten CRLF file stays CRLF, and a new script beside it does not', async () => {
  const { s } = await runCalls([read('a.bat'), write('a.bat', 'x\ny\n'), write('run.sh', '#!/bin/sh\necho ok\n')], {
    files: { 'a.bat': 'a\r\nb\r\n' },
  })
  expect([s.read('a.bat'), s.read('run.sh')]).toEqual(['x\r\ny\r\n', '#!/bin/sh\necho ok\n'])
  expect(spawnSync('/bin/sh', [s.path('run.sh')], { env: {} }).stdout.toString()).toBe('ok\n')
})

test('a byte order mark is never shown, lost or doubled', async () => {
  const marked = '\uFEFFname=é\n'
  const { s, results } = await runCalls(
    [read('b'), read('c'), edit('a', 'name', 'key'), write('b', 'key=é\n'), write('c', '\uFEFFkey=é\n')],
    { files: { a: marked, b: marked, c: marked } },
  )
  expect(results[0]!.text).toBe('1\tname=é')
  for (const name of ['a', 'b', 'c']) expect(s.bytes(name)).toEqual(raw('\xef\xbb\xbfkey=\xc3\xa9\n'))
})

test('a file in a legacy encoding keeps its bytes, and takes only ASCII', async () => {
  const { s, results } = await runCalls(
    [
      read('latin'),
      edit('latin', 'v=1', 'v=2'),
      edit('korean', 'v=1', 'v=2'),
      edit('latin', 'v=2', 'v=😀'),
      write('latin', 'café\n'),
    ],
    { files: { latin: raw('v=1\n# caf\xe9\n'), korean: raw('v=1\n# \xc7\xd1\n') } },
  )
  expect(failed(results)).toEqual([false, false, false, true, true])
  for (const index of [0, 3, 4]) expect(results[index]!.text).toContain('not UTF-8')
  expect([s.bytes('latin'), s.bytes('korean')]).toEqual([raw('v=2\n# caf\xe9\n'), raw('v=2\n# \xc7\xd1\n')])
})

test('UTF-16 is read, edited and overwritten in its own byte order', async () => {
  const little = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')
  const big = (text: string) => little(text).swap16()
  const [before, after] = ['한글\r\nold\r\n', '한글\r\n😀\r\nnew\r\n']
  const { s, results } = await runCalls(
    [read('le'), read('be'), edit('le', 'old', '😀\nnew'), write('be', '한글\n😀\nnew\n')],
    { files: { le: little(before), be: big(before) } },
  )
  expect([results[0]!.text, results[1]!.text]).toEqual(Array(2).fill('1\t한글\n2\told'))
  expect([s.bytes('le'), s.bytes('be')]).toEqual([little(after), big(after)])
})

test('a binary file, or UTF-16 that ends in half a character, is not edited', async () => {
  const files = { binary: raw('a\0b'), cut: raw('\xff\xfea\0b') }
  const { s, results } = await runCalls([edit('binary', 'a', 'xy'), edit('cut', 'a', 'xy')], { files })
  expect(failed(results)).toEqual([true, true])
  expect([s.bytes('binary'), s.bytes('cut')]).toEqual([files.binary, files.cut])
})

test('whatever the mix of line endings, an edit changes no byte outside its range', () => {
  const pieces = (minLength: number) =>
    fc
      .array(fc.constantFrom('a', 'b', ' ', '한', '😀', '😁', '\rx', '\n', '\r\n'), { minLength, maxLength: 12 })
      .map((parts) => parts.join(''))
  const plain = (text: string) => text.replaceAll('\r\n', '\n')
  fc.assert(
    fc.property(pieces(0), pieces(1), pieces(0), pieces(0).map(plain), (before, range, after, wanted) => {
      const result = replaceAt(before + range + after, [plain(before).length], plain(range), wanted)
      const changed = result.slice(before.length, result.length - after.length)
      expect(result).toBe(before + changed + after)
      expect(plain(changed)).toBe(wanted)
    }),
    { seed: 1, numRuns: 2000 },
  )
})
