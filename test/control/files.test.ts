import { expect, test } from 'bun:test'
import { mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { ALLOW, oneByOne, write } from '../approvals/host'
import { scenario } from '../support/scenario'
import { host } from './host'

const YES = { can_use_tool: () => ALLOW }

test('the host reads and finds files, as far as the rules let the model', async () => {
  const s = await scenario({ files: { 'src/notes.txt': 'añb', 'secret-notes.txt': 'x', '../outside': 'x' } })
  symlinkSync(s.path('secret-notes.txt'), s.path('link'))
  const h = host(s, { args: ['--disallowedTools=Read(./secret*)'] })
  const read = (path: string, fields = {}) => h.request('read_file', { path, ...fields })
  const absPath = s.path('src/notes.txt')
  expect(await read('src/notes.txt')).toEqual({ contents: 'añb', absPath, truncated: false, lossy: false })
  expect(await read(absPath, { max_bytes: 2 })).toMatchObject({ truncated: true, lossy: true })
  expect(await read(absPath, { encoding: 'base64' })).toMatchObject({ contents: 'YcOxYg==', encoding: 'base64' })
  for (const [path, cause] of Object.entries({
    'secret-notes.txt': 'is denied',
    link: 'is denied',
    '../outside': 'needs approval',
    src: 'not a regular file',
    none: 'does not exist',
  }))
    expect((await read(path)).error).toContain(cause)
  expect(await h.request('file_suggestions', { query: 'nots' })).toEqual({ suggestions: [{ path: 'src/notes.txt' }] })
})

test('a seeded file can be overwritten unread, unless it has changed since, and the usage counts it', async () => {
  const s = await scenario({
    files: { a: 'old\n', b: 'old\n' },
    script: oneByOne(write('a', 'one\ntwo\n'), write('b')),
  })
  const h = host(s, { answers: YES })
  await h.request('seed_read_state', { path: 'a', mtime: Math.floor(statSync(s.path('a')).mtimeMs) })
  await h.request('seed_read_state', { path: 'b', mtime: 1 })
  const { total_cost_usd, modelUsage } = await h.turn()
  expect([s.read('a'), s.read('b')]).toEqual(['one\ntwo\n', 'old\n'])
  expect((await h.request('get_usage')).session).toMatchObject({
    total_cost_usd,
    model_usage: modelUsage,
    total_lines_added: 2,
    total_lines_removed: 1,
  })
})

test('the host saves a style and an effort, and no other setting', async () => {
  const s = await scenario()
  const h = host(s)
  const update = (source: string, settings: object) => h.request('update_settings', { source, settings })
  expect((await update('localSettings', { outputStyle: 'Concise', hooks: {} })).error).toContain('Nothing was written')
  expect((await update('userSettings', { effortLevel: 'huge' })).error).toContain('effortLevel')
  await update('localSettings', { outputStyle: 'Concise' })
  await update('userSettings', { effortLevel: 'low' })
  expect((await h.request('get_settings')).effective).toMatchObject({ outputStyle: 'Concise', effortLevel: 'low' })
  expect(JSON.parse(s.read('../home/.latigo/settings.json')).effortLevel).toBe('low')
})

test('reload_skills finds a new skill, and an edit of it', async () => {
  const s = await scenario()
  const h = host(s)
  await h.initialized
  mkdirSync(s.path('../home/.latigo/skills/fresh'), { recursive: true })
  for (const description of ['first', 'the second']) {
    writeFileSync(s.path('../home/.latigo/skills/fresh/SKILL.md'), `---\ndescription: ${description}\n---\nDo it.`)
    expect((await h.request('reload_skills')).skills).toContainEqual({ name: 'fresh', description, argumentHint: '' })
  }
})
