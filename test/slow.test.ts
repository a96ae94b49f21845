import { expect, test } from 'bun:test'
import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'

const files = [...new Bun.Glob('test/**/*.test.ts').scanSync()]
const slow = readFileSync('test/slow.txt', 'utf8').trimEnd().split('\n')

test('each line of slow.txt is a test file, so that the quick tests and the slow ones make up the whole', () => {
  expect(slow.filter((line) => !files.includes(line))).toEqual([])
})

test('every folder keeps a file in the quick tests', () => {
  const quick = files.filter((file) => !slow.includes(file))
  expect(slow.filter((file) => !quick.some((each) => each.startsWith(`${dirname(file)}/`)))).toEqual([])
})
