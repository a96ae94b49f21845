import { expect, test } from 'bun:test'
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { needs, scenario } from '../support/scenario'
import { edit, failed, play, read, write } from './file-calls'

const isRoot = process.getuid?.() === 0
const under = ([program, ...args]: string[]) => (program ? needs(program, ...args, 'true') : test)

/** Takes from root the powers that let it ignore a file's mode and owner. */
const ORDINARY_USER = isRoot ? ['setpriv', '--inh-caps=-all', '--bounding-set=-all'] : []
const PRIVATE_MOUNTS = ['unshare', '--mount', ...(isRoot ? [] : ['--map-root-user'])]

test('an edit keeps the mode, hard links and symbolic links, and leaves no other file', async () => {
  const s = await scenario({ files: { script: 'old', secret: 'old', first: 'old', 'AGENTS.md': 'old' } })
  fs.chmodSync(s.path('script'), 0o775)
  fs.chmodSync(s.path('secret'), 0o600)
  fs.linkSync(s.path('first'), s.path('second'))
  fs.symlinkSync('AGENTS.md', s.path('CLAUDE.md'))
  fs.symlinkSync('made', s.path('dangling'))
  const names = fs.readdirSync(s.repo)

  const edits = ['script', 'secret', 'first', 'CLAUDE.md'].map((name) => edit(name, 'old', 'new'))
  await play(s, [...edits, write('dangling', 'new')])
  expect(fs.readdirSync(s.repo).sort()).toEqual([...names, 'made'].sort())
  expect(names.map(s.read)).toEqual(names.map(() => 'new'))
  expect(['script', 'secret'].map((name) => fs.statSync(s.path(name)).mode & 0o7777)).toEqual([0o775, 0o600])
  expect(fs.statSync(s.path('first')).nlink).toBe(2)
  expect(['CLAUDE.md', 'dangling'].map((name) => fs.readlinkSync(s.path(name)))).toEqual(['AGENTS.md', 'made'])
})

test('a shorter content leaves no old tail, with or without a hard link', async () => {
  const s = await scenario({ files: { alone: 'x'.repeat(1000), linked: 'x'.repeat(1000) } })
  fs.linkSync(s.path('linked'), s.path('twin'))
  await play(
    s,
    ['alone', 'linked'].flatMap((name) => [read(name), write(name, '0123456789')]),
  )
  expect(['alone', 'linked', 'twin'].map(s.read)).toEqual(Array(3).fill('0123456789'))
})

// Only root can give a file away.
const asRoot = isRoot ? under(ORDINARY_USER) : test.skip

asRoot("an edit keeps another user's ownership, as root or not", async () => {
  const s = await scenario({ files: { a: 'one' } })
  fs.chownSync(s.path('a'), 1234, 5678)
  fs.chmodSync(s.path('a'), 0o666)
  await play(s, [edit('a', 'one', 'two')])
  await play(s, [edit('a', 'two', 'three')], { through: ORDINARY_USER })
  expect(s.read('a')).toBe('three')
  expect(fs.statSync(s.path('a'))).toMatchObject({ uid: 1234, gid: 5678, mode: 0o100666 })
  expect(fs.readdirSync(s.repo)).toEqual(['a'])
})

under(ORDINARY_USER)('a read-only file is refused, and one in a read-only folder is not', async () => {
  const s = await scenario({ files: { locked: 'old', 'shut/open': 'old' } })
  fs.chmodSync(s.path('locked'), 0o444)
  fs.chmodSync(s.path('shut'), 0o555)
  const results = await play(
    s,
    [edit('locked', 'old', 'new'), edit('shut/open', 'old', 'new'), write('shut/new', 'new')],
    { through: ORDINARY_USER },
  )
  fs.chmodSync(s.path('shut'), 0o755)
  expect(failed(results)).toEqual([true, false, true])
  expect(results[0]!.text).toContain(`${s.path('locked')} could not be written: permission denied`)
  expect(results[2]!.text).toContain(`${s.path('shut/new')} could not be written: permission denied`)
  expect(['locked', 'shut/open'].map(s.read)).toEqual(['old', 'new'])
})

under(PRIVATE_MOUNTS)('a full disk leaves the old content whole, and no partial file', async () => {
  const before = `start\n${'line\n'.repeat(1000)}`
  const s = await scenario({ files: { original: before } })
  const onSmallDisk = `set -e; mkdir disk; mount -t tmpfs -o size=64k small disk
    cp original disk/alone; cp original disk/linked; ln disk/linked disk/twin
    "$@"; cp -R disk after`
  const large = 'x'.repeat(70_000)
  const results = await play(
    s,
    [edit('disk/alone', 'start', large), edit('disk/linked', 'start', large), write('disk/new', large)],
    { through: [...PRIVATE_MOUNTS, 'sh', '-c', onSmallDisk, 'sh'] },
  )
  expect(failed(results)).toEqual([true, true, true])
  for (const [index, name] of ['alone', 'linked', 'new'].entries())
    expect(results[index]!.text).toContain(`disk/${name} could not be written: no space left on device`)
  expect(fs.readdirSync(s.path('after')).sort()).toEqual(['alone', 'linked', 'twin'])
  expect(['after/alone', 'after/linked'].map(s.read)).toEqual([before, before])
})

// As Linux stores an ACL: the owner and user 1234 may read and write, and the group may not.
const ACL = '0200000001000600ffffffff02000600d204000004000000ffffffff10000600ffffffff20000000ffffffff'
const onLinux = process.platform === 'linux' ? needs('python3') : test.skip

onLinux('an edit keeps the ACL and extended attributes', async () => {
  const s = await scenario({ files: { a: 'old' } })
  const attributes = { 'system.posix_acl_access': ACL, 'user.note': 'abcd' }
  const python = (code: string) =>
    execFileSync('python3', ['-c', `import json, os; ${code}`], { cwd: s.repo, env: s.env }).toString()
  python(`[os.setxattr('a', key, bytes.fromhex(value)) for key, value in ${JSON.stringify(attributes)}.items()]`)
  await play(s, [edit('a', 'old', 'new')])
  expect(s.read('a')).toBe('new')
  const kept = python("print(json.dumps({key: os.getxattr('a', key).hex() for key in os.listxattr('a')}))")
  expect(JSON.parse(kept)).toMatchObject(attributes)
})

under(ORDINARY_USER)('an edit keeps the set-id bits, which a write clears', async () => {
  const s = await scenario({ files: { a: 'old' } })
  execFileSync('chmod', ['4755', s.path('a')])
  await play(s, [edit('a', 'old', 'new')], { through: ORDINARY_USER })
  expect([s.read('a'), fs.statSync(s.path('a')).mode & 0o7777]).toEqual(['new', 0o4755])
})
