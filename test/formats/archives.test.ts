// What holds for every archive.
import { expect, test } from 'bun:test'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const FOLDER = join(import.meta.dir, 'v1')
const archives = readdirSync(FOLDER).map((name) => readFileSync(join(FOLDER, name), 'utf8'))
const files = archives.flatMap((text) =>
  text
    .split(/^==> /m)
    .slice(1)
    .map((part) => part.split(' <==\n') as [path: string, content: string]),
)

/** Bare bytes, and what people write in formats that Claude Code shares. */
const UNVERSIONED = /\/blobs\/|token$|\.md$|^plugins\/cache\/|^settings\.json$/
const VERSION =
  /^[^\n]*"version":[1-9]|^\s*\{.*\n {2}"\$?version": [1-9]|^\n\{"version":[1-9]|PRAGMA user_version = [1-9]|latigo\.version \(version\) VALUES \([1-9]/s

test('no archive names a machine or a real folder', () => {
  const real = /latigo-(test|postgres)-|node_modules|127\.0\.0\.1:\d+\/mcp|(?<![\w}])\/(tmp|home|root|Users|work)\/.*/
  expect(files.flatMap(([path, text]) => real.exec(`${path}\n${text}`)?.[0] ?? [])).toEqual([])
})

test('every stored file carries its version', () => {
  const own = files.filter(([path]) => !UNVERSIONED.test(path))
  expect(own.filter(([, text]) => !VERSION.test(text)).map(([path]) => path)).toEqual([])
})

test('every table has a row in some archive', () => {
  const named = (pattern: RegExp) =>
    new Set(files.flatMap(([path, text]) => [...text.matchAll(pattern)].map(([, table]) => `${path} ${table}`)))
  const tables = named(/^CREATE (?:VIRTUAL )?TABLE (?:latigo\.)?(\w+) /gm)
  expect(tables).toContain('gateway/gateway.db notes')
  expect([...tables.difference(named(/^INSERT INTO (?:"|latigo\.)(\w+)/gm))]).toEqual([])
})
