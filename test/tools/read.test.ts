import { expect, test } from 'bun:test'
import { truncateSync } from 'node:fs'
import { runCalls, scenario } from '../support/scenario'
import { play, raw, read, texts } from './file-calls'

const numbered = (total: number) => Array.from({ length: total }, (_, index) => `line ${index + 1}\n`).join('')

test('lines come numbered, from a relative, absolute or home path', async () => {
  const s = await scenario({
    files: { a: 'one\r\n\r\n\tthree', '../home/b': 'home\n', empty: '', long: numbered(3000) },
  })
  const results = await play(s, [read('a'), read(s.path('a')), read('~/b'), read('empty'), read('long')])
  const a = '1\tone\n2\t\n3\t\tthree'
  expect(texts(results).slice(0, 4)).toEqual([a, a, '1\thome', '[The file is empty.]'])
  expect(results[4]!.text.split('\n')).toHaveLength(3000)
  expect(results[4]!.text).toEndWith('3000\tline 3000')
})

test('offset and limit pick a window, and a partial one says how to go on', async () => {
  const { results } = await runCalls(
    [read('a', { offset: 2, limit: 2 }), read('a', { offset: 4, limit: 2 }), read('a', { offset: 6 })],
    { files: { a: numbered(5) } },
  )
  expect(results[0]!.text).toBe('2\tline 2\n3\tline 3\n\n[Partial: lines 2-3 of 5. Continue with offset 4.]')
  expect(results[1]!.text).toBe('4\tline 4\n5\tline 5')
  expect(results[2]).toMatchObject({ isError: true, text: expect.stringContaining('has 5 lines') })
})

test('a long file is cut at a line, and the offset that it names is the next one', async () => {
  const s = await scenario({ files: { log: numbered(12_000) } })
  const [first, large] = await play(s, [read('log'), read('log', { allow_large: true })])
  const next = Number(/of 12000\. Continue with offset (\d+)/.exec(first!.text)?.[1])
  expect(first!.text.length).toBeLessThan(101_000)
  expect(first!.text).toContain(`\tline ${next - 1}\n\n[Partial`)
  expect(large!.text).toEndWith('12000\tline 12000')
})

test('a huge log and a huge single line each fit, and say that they are partial', async () => {
  const s = await scenario({ files: { log: numbered(30_000), json: JSON.stringify({ data: 'x'.repeat(5_000_000) }) } })
  truncateSync(s.path('log'), 500_000_000) // Sparse, so it costs no disk.
  const [log, json] = texts(await play(s, [read('log'), read('json')]))
  expect(log).toMatch(/\[Partial: lines 1-\d+ of a 500 MB file\. Continue with offset \d+\.\]$/)
  expect(log!.length).toBeLessThan(101_000)
  expect(json).toMatch(/^1\t\{"data":"x+…\n\n\[Partial: 1 line cut at 10000 characters\. See the rest/)
  expect(json!.length).toBeLessThan(11_000)
})

test('Hangul is text wherever its bytes fall', async () => {
  const line = '한글'.repeat(50)
  const names = ['', 'a', 'ab']
  const { results } = await runCalls(
    // Line 436 lies across the end of the first chunk.
    names.map((prefix) => read(`_${prefix}`, { offset: 436, limit: 1 })),
    { files: Object.fromEntries(names.map((prefix) => [`_${prefix}`, prefix + `${line}\n`.repeat(436)])) },
  )
  expect(texts(results)).toEqual(Array(3).fill(`436\t${line}`))
})

test('a binary file is described by its type and size, and not shown', async () => {
  const zip = Buffer.concat([raw('PK\x03\x04\x14'), Buffer.alloc(21), raw('\x05\0\0\0a.txt'), Buffer.alloc(65)])
  const { s, results } = await runCalls([read('a.zip'), read('blob')], { files: { 'a.zip': zip, blob: raw('a\0b') } })
  expect(texts(results)).toEqual([
    `${s.path('a.zip')} is a binary file (application/zip, 100 bytes), so its content is not shown.`,
    `${s.path('blob')} is a binary file (unknown type, 3 bytes), so its content is not shown.`,
  ])
})
