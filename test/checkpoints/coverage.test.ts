import { describe, expect, test } from 'bun:test'
import { chmodSync, readdirSync, renameSync, truncateSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { bulkStat, statOf } from '../../src/host/stat'
import { needs } from '../support/system'
import { file, open, summary, workspace } from './helpers'

const linux = test.skipIf(process.platform !== 'linux')

describe.each([
  ['a small tree', false],
  ['a large tree', true],
])('in %s', (_, isLarge) => {
  /** One step has run, so a large tree is being watched. */
  function warm(files: Record<string, string>) {
    const w = workspace(files, { isLarge })
    w.step('true')
    return w
  }

  test('modes, links, renames and swaps of a file and a folder are found', () => {
    const { step } = warm({ a: '1', 'd/x': '2', 'e/y': '3', f: '4' })
    expect(step('chmod 700 a').files).toEqual([{ path: 'a', before: file('1'), after: file('1', 0o700) }])
    expect(summary(step('chmod 700 d; mv e g'))).toEqual(['~d', '-e', '-e/y', '+g', '+g/y'])
    expect(summary(step('echo > g/y; rm -r d f; touch d; mkdir f; touch f/z'))).toEqual([
      '~d',
      '-d/x',
      '~f',
      '+f/z',
      '~g/y',
    ])
    expect(summary(step('mv g h; ln -s h g; echo 5 > g/y'))).toEqual(['~g', '-g/y', '+h', '+h/y'])
    expect(summary(step('rm -r h; mkdir h; touch h/new'))).toEqual(['+h/new', '-h/y'])
    expect(summary(step('echo > h/new'))).toEqual(['~h/new'])
  })

  test('a rewrite is found at the same size and time', () => {
    const { root, step, write } = warm({ a: '00' })
    for (let version = 10; version < 60; version++) {
      const { files } = step(() => {
        write('a', `${version}`)
        utimesSync(join(root, 'a'), 1, 1)
      })
      expect(files).toMatchObject([{ after: file(`${version}`) }])
    }
  })

  test('a write through a hard link changes both names', () => {
    const { step } = warm({ a: '1', 'd/b': '2' })
    expect(summary(step('ln d/b c; echo >> c'))).toEqual(['+c', '~d/b'])
    step('ln a ../outside; echo >> a')
    expect(summary(step('echo >> ../outside'))).toEqual(['~a'])
  })

  test('odd names are covered, and a pipe is named without being read', () => {
    const { step } = warm({ 'line\nbreak': '1' })
    const found = step(`rm line?break; touch -- -rf '한 글'; mkfifo pipe`)
    expect(summary(found)).toEqual(['+-rf', '-line\nbreak', '+pipe', '+한 글'])
    expect(found.files[2]?.after).toMatchObject({ uncovered: 'it is a pipe, a socket or a device' })
  })

  linux('a name that is not UTF-8 is a gap whenever it changes', () => {
    const { step } = warm({})
    const gaps = [{ path: 'x\uFFFD', reason: 'its name is not valid UTF-8' }]
    for (const script of [`touch $'x\\xff'`, `echo 1 > $'x\\xff'`, `rm $'x\\xff'`]) {
      expect(step(script)).toEqual({ files: [], gaps })
      expect(summary(step('true'))).toEqual([])
    }
  })

  test('dependency and cache folders are named when they change, and only then', () => {
    const { step } = warm({ 'node_modules/m/a': '1', 'target/mine': '2', 'rust/Cargo.toml': '', 'rust/target/x': '' })
    expect(summary(step('echo > target/mine'))).toEqual(['~target/mine'])
    const script = 'sleep 0.02; mkdir node_modules/n __pycache__; touch __pycache__/c; rm -r rust/target'
    expect(summary(step(script))).toEqual(['?__pycache__', '?node_modules', '?rust/target'])
    expect(summary(step('sleep 0.02; touch __pycache__/d'))).toEqual(['?__pycache__'])
    expect(summary(step('true'))).toEqual([])
  })

  needs('git')('a nested repository with no commits is covered like any folder', () => {
    const { step, write, sh } = warm({ a: 'v1' })
    write('a', 'v2')
    sh('git init -q inner; printf 1 > inner/b')
    expect(step('printf v3 > a; rm inner/b').files).toEqual([
      { path: 'a', before: file('v2'), after: file('v3') },
      { path: 'inner/b', before: file('1') },
    ])
  })

  test("a later session starts from the disk as it is, not from the last one's record", () => {
    const { step, write, sh, reopen } = warm({ a: '1', b: '2', 'node_modules/x': '' })
    write('a', '3')
    sh('rm b; mkdir d; printf 4 > d/c')
    expect(step('rm a d/c', reopen())).toEqual({
      files: [
        { path: 'a', before: file('3') },
        { path: 'd/c', before: file('4') },
      ],
      gaps: [],
    })
  })
})

test('more events than the kernel queues lose nothing', () => {
  const { step, write } = workspace({ 'd/last': '1' }, { isLarge: true })
  step('true')
  const found = step(() => {
    for (let index = 0; index < 20_000; index++) write(`bulk/${index % 2}`, 'filler')
    write('d/last', '2')
  })
  expect(summary(found)).toEqual(['~d/last'])
})

test.skipIf(process.getuid?.() === 0)('what cannot be read is named, and neither comes nor goes', () => {
  const { root, step } = workspace({ 'd/x': '1', secret: '2' })
  chmodSync(join(root, 'secret'), 0)
  expect(summary(step('chmod 0 d'))).toEqual(['~d', '?d'])
  expect(summary(step('chmod 755 d'))).toEqual(['~d', '?d'])
  expect(step('rm -f d/x secret').files).toMatchObject([
    { before: file('1') },
    { before: { uncovered: 'it cannot be read (EACCES)' } },
  ])
})

test("Latigo's own folder is passed over when it lies in the working directory", () => {
  const { home, root, step, sh } = workspace()
  sh('mkdir -p ../home/.latigo')
  const checkpoints = open(join(root, '..'), home)
  expect(summary(step('touch a ../home/.latigo/log', checkpoints))).toEqual(['+repo/a'])
})

test('files past the budget are named, and a step still gets copies of what it writes', () => {
  const files = Object.fromEntries([1, 2, 3].map((n) => [`${'d/'.repeat(n)}f`, Buffer.alloc(400_000, n)]))
  const { step } = workspace(files, { storeBytes: 4e6 })
  const found = step('echo > d/f; echo > d/d/d/f')
  expect(found.files).toMatchObject([
    { path: 'd/d/d/f', before: { uncovered: expect.stringContaining('more than') }, after: file('\n') },
    { path: 'd/f', before: { content: expect.any(String) } },
  ])
})

test('a named folder with too many files is a gap', () => {
  const { root, sh, checkpoints } = workspace()
  sh('mkdir ../far; cd ../far; seq 5001 | xargs touch')
  const far = join(root, '../far')
  const { compare } = checkpoints.take({ isOpen: true, named: [{ path: far, isDeep: true }] })
  sh('rm -r ../far')
  expect(summary(compare())).toEqual([`?${far}`])
})

describe('since', () => {
  test('gives a gap and no files for a checkpoint that is gone, malformed or from a folder that has moved', () => {
    const { root, home, sh, checkpoints, reopen } = workspace({ a: '1' })
    const { checkpoint } = checkpoints.take({ isOpen: true, named: [] })
    sh('echo 2 > a')
    expect(summary(reopen().since(checkpoint))).toEqual(['~a'])
    expect(summary(reopen().since({ root, trees: ['nonsense'] }))).toEqual(['?.'])
    expect(summary(reopen().since({}))).toEqual(['?.'])
    renameSync(root, `${root}2`)
    expect(summary(open(`${root}2`, home).since(checkpoint))).toEqual(['?.'])
    renameSync(`${root}2`, root)
    sh('rm -r ../home/.latigo')
    expect(summary(reopen().since(checkpoint))).toEqual(['?.'])
  })
})

test('stateOf saves what a path holds, and equal bytes get equal references', () => {
  const { root, checkpoints, reopen, sh } = workspace({ a: 'x' })
  sh('ln -s a l')
  expect(['a', 'l', 'none', 'a/b', join(root, 'a')].map(checkpoints.stateOf)).toEqual([
    file('x'),
    { type: 'link', target: 'a' },
    undefined,
    undefined,
    file('x'),
  ])
  expect(reopen().load(file('x'))?.toString()).toBe('x')
  expect(file('')).toMatchObject({ content: checkpoints.save(Buffer.alloc(0)) })
  expect(reopen().load(file(''))).toHaveLength(0)
})

test('the two ways of looking at a path agree exactly', () => {
  const { root, sh } = workspace({}, { isLarge: true })
  sh('cd bulk; ln -s 0 link; ln 1 hard; mkdir folder; touch -t 196001010000 2')
  truncateSync(join(root, 'bulk/3'), 5e9)
  const paths = readdirSync(join(root, 'bulk')).map((name) => join(root, 'bulk', name))
  const fields = ({ mode, nlink, ino, size, ctimeMs, mtimeMs }: any) => [mode, nlink, ino, size, ctimeMs, mtimeMs]
  let found: unknown[] = []
  bulkStat()(join(root, 'bulk'), (stat) => {
    found = paths.map(stat).map(fields)
  })
  expect(found).toEqual(paths.map(statOf).map(fields))
})
