import { Database } from 'bun:sqlite'
import { expect, test } from 'bun:test'
import { randomBytes } from 'node:crypto'
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { FileState } from '../../src/core/change'
import { bash, GO } from '../shell/helpers'
import { startProcess } from '../support/process'
import { needs, scenario } from '../support/scenario'
import { changesIn, file, open, summary, workspace } from './helpers'

const sizeOf = (folder: string) => readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)

test('twenty turns beside a 5 GB file keep to the cap, lose the oldest first and never the present', () => {
  const { root, store, step, write, checkpoints } = workspace({ huge: '', kept: 'untouched' }, { storeBytes: 4e6 })
  const versions: FileState[] = []
  for (let turn = 0; turn < 20; turn++) {
    const { files } = step(() => {
      write('data', randomBytes(400_000))
      truncateSync(join(root, 'huge'), 5e9 + turn)
    })
    expect(files).toMatchObject([{ path: 'data' }, { after: { uncovered: 'it is larger than 1 MB' } }])
    for (const state of [files[0]?.after, ...(turn > 0 ? [files[0]?.before] : [])])
      expect(checkpoints.load(state as FileState)).toHaveLength(400_000)
    expect(sizeOf(store)).toBeLessThan(4e6)
    versions.push(files[0]?.after as FileState)
  }
  expect(versions.map((state) => Number(!!checkpoints.load(state))).join('')).toMatch(/^0+1{3,}$/)
  expect(step('rm kept').files).toEqual([{ path: 'kept', before: file('untouched') }])
})

test('copies that another process evicted, or that the user deleted, are made again ahead of the next step', () => {
  const { step, sh, reopen } = workspace({ a: 'one', b: 'two' }, { storeBytes: 4e6 })
  step('sleep 0.05')
  const other = reopen()
  for (let round = 0; round < 10; round++) other.save(randomBytes(900_000))
  expect(other.load(file('one'))).toBeUndefined()
  expect(step('rm a')).toEqual({ files: [{ path: 'a', before: file('one') }], gaps: [] })
  sh('rm -r ../home/.latigo')
  expect(step('rm b')).toEqual({ files: [{ path: 'b', before: file('two') }], gaps: [] })
  expect(reopen().load(file('two'))?.toString()).toBe('two')
})

test('damaged bytes are not loaded', () => {
  const { store, checkpoints, reopen } = workspace()
  checkpoints.save(Buffer.from('precious words'))
  checkpoints.close()
  const path = join(store, 'store.sqlite')
  writeFileSync(path, readFileSync(path, 'latin1').replace('precious', 'spurious'), 'latin1')
  expect(reopen().load(file('precious words'))).toBeUndefined()
})

test('a store of a newer version is refused by name, and left alone', () => {
  const { store, checkpoints, reopen } = workspace()
  checkpoints.save(Buffer.from('x'))
  checkpoints.close()
  const path = join(store, 'store.sqlite')
  const db = new Database(path)
  db.run('PRAGMA user_version = 2')
  db.close()
  const before = readFileSync(path)
  expect(() => reopen().save(Buffer.from('y'))).toThrow('it has format version 2')
  expect(readFileSync(path).equals(before)).toBe(true)
})

test('several processes start one store at once, and all are covered', async () => {
  const { home } = workspace()
  const calls = [1, 2, 3, 4, 5].map((n) => bash(`echo $PWD ${n} > a`))
  const runs = await Promise.all([1, 2, 3, 4].map(() => scenario({ script: [{ calls }, { text: 'done' }] })))
  const env = { LATIGO_HOME: join(home, '.latigo') }
  const results = await Promise.all(runs.map((s) => s.run(GO, { env })))
  for (const [index, s] of runs.entries()) {
    expect(results[index]?.stderr).not.toContain('checkpoint')
    for (const n of [1, 2, 3, 4, 5]) expect(open(s.repo, home).load(file(`${s.repo} ${n}\n`))).toBeDefined()
  }
})

needs(
  'bwrap',
  '--dev-bind',
  '/',
  '/',
  'true',
)('on a full disk the step is a gap, and later ones are covered once there is room', async () => {
  const s = await scenario({ files: { a: randomBytes(300_000), b: 'bee', '../home/.latigo/checkpoints/.keep': '' } })
  const store = join(s.home, '.latigo/checkpoints')
  s.script([{ calls: [bash(`rm a; perl -e 'unlink "${store}/" . "filler"'`), bash('rm b')] }, { text: 'done' }])
  const script = `head -c 900000 /dev/zero > ${store}/filler; exec "$@"`
  const mount = ['--dev-bind', '/', '/', '--size', '1000000', '--tmpfs', store]
  const latigo = [process.env.LATIGO_TEST_EXECUTABLE ?? '', '--model', 'claude-sonnet-5-6', ...GO]
  const run = await startProcess('bwrap', [...mount, 'sh', '-c', script, 'sh', ...latigo], { cwd: s.repo, env: s.env })
    .done
  expect(run.stderr).toContain('disk is full')
  const changes = changesIn(s)
  expect(changes.map(summary)).toEqual([['-a', '?.'], ['-b']])
  expect(changes.map(({ files }) => files[0].before)).toMatchObject([{ uncovered: expect.any(String) }, file('bee')])
})
