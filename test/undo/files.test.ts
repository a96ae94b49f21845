import { expect, test } from 'bun:test'
import { chmodSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, truncateSync } from 'node:fs'
import { git, shell } from '../headless/helpers'
import { call, needs, scenario, until } from '../support/scenario'
import { ALLOW, bash, latigo, lines, treeOf, turn, yes } from './helpers'

test('what one command edited, deleted and created goes back, with modes, and comes again', async () => {
  const s = await scenario({ files: { a: 'one\n', b: 'two\n', '.env': 'KEY=1\n', 'dir/x': 'x', 'dir/sub/y': 'y' } })
  chmodSync(s.path('a'), 0o755)
  chmodSync(s.path('b'), 0o640)
  symlinkSync('a', s.path('link'))
  const before = treeOf(s.repo)
  await turn(s, 'go', [
    bash('echo more >> a; chmod 600 a; rm b .env; echo new > c; mv dir moved; ln -sf c link; echo file > dir'),
    bash('mkdir node_modules; echo x > node_modules/dep; rm -r node_modules'),
  ])
  const after = treeOf(s.repo)
  const preview = await yes(s, 'undo')
  expect(treeOf(s.repo)).toEqual(before)
  expect(preview).toMatch(/create {2}\.env\n {2}restore a\n {2}create {2}b\n {2}delete {2}c\n/)
  expect(preview).toContain('delete  moved/ (2 files)\n')
  await yes(s, 'redo')
  expect(treeOf(s.repo)).toEqual(after)
})

test('edit tools are undone too, with the folders that they made', async () => {
  const s = await scenario({ files: { a: lines() } })
  const before = treeOf(s.repo)
  await turn(s, 'go', [
    call('Read', { file_path: 'a' }),
    call('Edit', { file_path: 'a', old_string: 'line 2', new_string: 'two' }),
    call('Write', { file_path: 'new/deep/b', content: 'b' }),
  ])
  expect(await yes(s, 'undo', '--diff')).toContain('-two\n+line 2\n')
  expect(treeOf(s.repo)).toEqual(before)
})

test.each(['\n', '\r\n'])('a later edit by the user is merged, and other files never change (%j)', async (end) => {
  const s = await scenario({ files: { 'web/a': lines({ 5: 'caf\xe9' }, end), 'api/b': 'b' } })
  await turn(s, 'go', [bash("sed -i.bak 's/line 2/agent/' web/a; rm web/a.bak")])
  s.write('web/a', lines({ 2: 'agent', 5: 'caf\xe9', 9: 'user' }, end))
  chmodSync(s.path('web/a'), 0o700)
  s.write('api/b', 'mine')
  const edited = treeOf(s.repo)
  expect(await yes(s, 'undo')).toContain('merge   web/a')
  expect(s.read('web/a')).toBe(lines({ 5: 'caf\xe9', 9: 'user' }, end))
  expect(treeOf(s.repo)).toEqual({ ...edited, 'web/a': expect.stringMatching(/^file 700 /) })
  await yes(s, 'redo')
  expect(treeOf(s.repo)).toEqual(edited)
})

test('an edit that cannot be merged is left, and the original is saved beside the session', async () => {
  const s = await scenario({ files: { a: 'first\n', gone: 'x\n', binary: '\0a' } })
  await turn(s, 'go', [
    bash('echo agent > a; echo y > gone; printf "\\0b" > binary; mkdir d; echo n > d/new; echo n > d/also'),
  ])
  for (const path of ['a', 'd/new']) s.write(path, 'user\n')
  s.write('binary', '\0c')
  rmSync(s.path('gone'))
  const { 'd/also': _, ...kept } = treeOf(s.repo)
  const preview = await yes(s, 'undo')
  expect(treeOf(s.repo)).toEqual(kept)
  for (const reason of ['a: the same lines', 'gone: it has been deleted', 'binary: .*not text', 'd: it holds other'])
    expect(preview).toMatch(new RegExp(`^  ${reason}`, 'm'))
  expect(readFileSync(`${/by hand, in (.*)/.exec(preview)?.[1]}/a`, 'utf8')).toBe('first\n')
  const reading = call('Read', { file_path: `${/by hand, in (.*)/.exec(preview)?.[1]}/a` })
  expect((await turn(s, 'next', [reading], true)).text).toMatch(/Not put back.*: a, binary, d, d\/new, gone/)
  expect(s.requests.at(-1)?.results[0]?.text).toStartWith('Permission denied')
})

test('what the user does between two steps is not the agent’s', async () => {
  const s = await scenario({ files: { a: lines() } })
  await turn(s, 'go', [
    bash("sed -i.bak 's/line 2/agent/' a; rm a.bak"),
    () => {
      s.write('a', lines({ 2: 'agent', 9: 'user' }))
      s.write('mine', 'mine')
      return { calls: [bash('rm a')] }
    },
  ])
  await yes(s, 'undo')
  expect([s.read('a'), s.read('mine')]).toEqual([lines({ 9: 'user' }), 'mine'])
})

test('nothing is written through a link that has taken a folder’s place, or through a hard link', async () => {
  const s = await scenario({ files: { 'd/a': 'old', h: 'h', other: 'other' } })
  await turn(s, 'go', [bash('printf new > d/a; echo n > d/b; ln -f other h')])
  renameSync(s.path('d'), `${s.home}/d`)
  symlinkSync(`${s.home}/d`, s.path('d'))
  await yes(s, 'undo')
  expect([s.read('d/a'), s.read('d/b'), s.read('h'), s.read('other')]).toEqual(['new', 'n\n', 'h', 'other'])
})

test('what has no checkpoint is named and left', async () => {
  const s = await scenario({ files: { big: '', 'node_modules/dep/index.js': 'old' } })
  truncateSync(s.path('big'), 6e6)
  await turn(s, 'go', [bash('echo more >> big; (cd node_modules && perl -e "mkdir q(more)"); touch small')])
  const preview = await yes(s, 'undo')
  expect(preview).toMatch(/^ {2}big: it has no checkpoint: .*5 MB/m)
  expect(preview).toMatch(/Not covered by checkpoints:\n {2}node_modules/)
  expect(['big', 'small'].map((path) => existsSync(s.path(path)))).toEqual([true, false])
})

test('without the store, undo says so, and deletes nothing that a lost file may have become', async () => {
  const s = await scenario({ files: { a: 'v1', b: 'bee' } })
  await turn(s, 'go', [bash('printf v2 > a; mv b c; printf BEE > c')])
  rmSync(`${s.home}/.latigo/checkpoints`, { recursive: true })
  const after = treeOf(s.repo)
  expect(await yes(s, 'undo')).toMatch(/c: the same call deleted b, which has no checkpoint/)
  expect(treeOf(s.repo)).toEqual(after)
})

test('what a large file became is not deleted, unless the user insists', async () => {
  const s = await scenario({ files: { big: '' } })
  truncateSync(s.path('big'), 6e6)
  await turn(s, 'go', [bash('gzip big')])
  expect(await yes(s, 'undo')).toMatch(/big\.gz: the same call deleted big.*latigo undo --files --uncertain/s)
  expect(existsSync(s.path('big.gz'))).toBe(true)
  await yes(s, 'undo', '--files', '--uncertain')
  expect(existsSync(s.path('big.gz'))).toBe(false)
})

test('a file that was moved in from outside stays, and a copy of one goes', async () => {
  const s = await scenario({ files: { '../out/thesis': 'words', '../out/other': 'more' } })
  await turn(s, 'go', [bash('cp -p "$(ls ../out/o*)" .; mv "$(ls ../out/t*)" .')])
  expect(await yes(s, 'undo')).toContain('thesis: it was moved here')
  expect(Object.keys(treeOf(s.repo))).toEqual(['thesis'])
})

needs('git')('from a subfolder, what git does to the rest of the repository is covered', async () => {
  const s = await scenario({ files: { 'web/a': 'a', 'api/b': 'b' } })
  for (const command of ['init -q', 'add .', 'commit -qm first']) git(s, ...command.split(' '))
  s.write('api/b', 'uncommitted')
  s.write('api/new', 'untracked')
  const before = treeOf(s.repo)
  s.script([{ calls: [bash('git checkout -- :/; git clean -fdq :/')] }, { text: 'ok' }])
  await s.run(['-p', 'go', ...ALLOW], { cwd: 'web' })
  expect(s.read('api/b')).toBe('b')
  await s.run(['undo', '--yes'], { cwd: 'web', model: false })
  expect(treeOf(s.repo)).toEqual(before)
})

test('a fork into another folder does not replay the first folder’s changes there', async () => {
  const s = await scenario({ files: { 'one/.env': 'KEY', 'two/made': 'x\n' } })
  s.script([
    { calls: [bash('rm .env; echo x > made')] },
    { text: 'ok' },
    { calls: [bash('touch own')] },
    { text: 'ok' },
  ])
  const id = crypto.randomUUID()
  await s.run(['-p', 'go', '--session-id', id, ...ALLOW], { cwd: 'one' })
  const before = treeOf(s.path('two'))
  await s.run(['-p', 'go', '--resume', id, '--fork-session', ...ALLOW], { cwd: 'two' })
  const { stdout } = await s.run(['undo', '--to', '1', '--yes'], { cwd: 'two', model: false })
  expect(stdout).toContain('changed another folder')
  expect(treeOf(s.path('two'))).toEqual(before)
})

needs('git')('a repository that was renamed is not deleted as a new folder', async () => {
  const s = await scenario({ files: { a: 'a' } })
  git(s, 'init', '-q')
  await turn(s, 'go', [bash('perl -e "rename q(.git), q(history); mkdir q(.git)"')])
  expect(await yes(s, 'undo')).toMatch(/^ {2}history\/HEAD: it was moved here/m)
  expect(existsSync(s.path('history/HEAD'))).toBe(true)
})

needs('git')('a nested repository with no commits does not bring an older version back', async () => {
  const s = await scenario({ files: { a: 'v0' } })
  git(s, 'init', '-q')
  await turn(s, 'one', [bash('printf v1 > a')])
  s.write('a', 'v2')
  git(s, 'init', '-q', 'nested')
  await turn(s, 'two', [bash('printf v3 > a')])
  await yes(s, 'undo')
  expect(s.read('a')).toBe('v2')
})

needs('git')('a turn and its undo leave the user’s git as it was, with a file partly staged', async () => {
  const s = await scenario({ files: { a: lines(), b: 'b' } })
  for (const command of ['init -q', 'add .', 'commit -qm first']) git(s, ...command.split(' '))
  s.write('b', 'stashed')
  git(s, 'stash', '-q')
  s.write('a', lines({ 1: 'staged' }))
  git(s, 'add', 'a')
  s.write('a', lines({ 1: 'staged', 9: 'not staged' }))
  const [tree, repository] = [treeOf(s.repo), treeOf(s.path('.git'))]
  await turn(s, 'go', [bash('echo agent >> a; rm b')])
  await yes(s, 'undo')
  expect(treeOf(s.repo)).toEqual(tree)
  expect(treeOf(s.path('.git'))).toEqual(repository)
})

test('what a call did before a kill is found, and reversed only on request, since it may be the user’s', async () => {
  const s = await scenario({ files: { a: 'a' }, script: [{ calls: [bash('rm a; touch started; sleep 60')] }] })
  const running = s.start(['-p', 'go', ...ALLOW])
  await until(() => existsSync(s.path('started')))
  running.kill('SIGKILL')
  await running.done
  expect(await yes(s, 'undo')).toMatch(/--uncertain.*\n {2}a: it changed after Latigo was cut off/)
  expect(existsSync(s.path('a'))).toBe(false)
  await yes(s, 'undo', '--files', '--uncertain')
  expect(Object.keys(treeOf(s.repo))).toEqual(['a'])
})

test('a file that is edited while the question waits is not overwritten', async () => {
  const s = await scenario({ files: { a: 'old' } })
  await turn(s, 'go', [bash('printf agent > a')])
  const asking = s.start(['undo'], { model: false, stdin: 'open' })
  await until(() => asking.output.stdout.includes('[y/N]'))
  s.write('a', 'user')
  asking.write('y')
  expect(await asking.done).toMatchObject({ code: 1, stderr: expect.stringContaining('changed since the preview') })
  expect(s.read('a')).toBe('user')
  expect((await latigo(s, 'redo')).stderr).toContain('nothing to redo')
})

needs(
  'unshare',
  '--map-root-user',
  '--mount',
  'true',
)('a file that cannot be written is named, and can be tried again', async () => {
  const s = await scenario({ files: { 'stuck/a': 'old', b: 'old' } })
  await turn(s, 'go', [bash('printf new > stuck/a; printf new > b')])
  const script = 'mount --bind -o ro stuck stuck && $LATIGO undo --yes'
  const run = await shell(s, script, ['unshare', '--map-root-user', '--mount']).done
  expect(run).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Could not be written:\n {2}stuck\/a: .*read-only/),
  })
  expect([s.read('stuck/a'), s.read('b')]).toEqual(['new', 'old'])
  await yes(s, 'redo')
  await yes(s, 'undo')
  expect([s.read('stuck/a'), s.read('b')]).toEqual(['old', 'old'])
})
