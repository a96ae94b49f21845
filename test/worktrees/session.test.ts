// The main agent in a worktree: --worktree, EnterWorktree and ExitWorktree.
import { expect } from 'bun:test'
import { existsSync } from 'node:fs'
import { agent, deferred, latch } from '../agents/helpers'
import { ALLOW, bash, DENY, DONE, host, oneByOne, write } from '../approvals/host'
import { heard, recording } from '../hooks/helpers'
import { openTerminal } from '../support/terminal'
import { approve } from '../terminal/helpers'
import { yes } from '../undo/helpers'
import {
  ALL,
  AS_USER,
  anew,
  branches,
  git,
  gitTest,
  ISOLATED,
  repository,
  resultsOf,
  settings,
  shelved,
  textsOf,
  worktrees,
} from './helpers'

const enter = (input: object = { name: 'w' }) => deferred('EnterWorktree', input)
const exit = (action: string, more: object = {}) => deferred('ExitWorktree', { action, ...more })

gitTest('--worktree keeps and reports work, and --continue finds the session of that worktree', async () => {
  const s = await repository({ files: { 'sub/x': '' }, script: oneByOne(write('b.txt'), agent('[c]')) })
  s.thread('[c]', oneByOne(bash('pwd')))
  const first = await s.run(['-p', 'the-first', '-w', '로그인', ALL], { cwd: 'sub' })
  expect(first.stderr).toContain(`${shelved(s, '로그인')}, on the branch worktree-로그인, is kept`)
  expect(textsOf(s, '[c]')).toEqual([shelved(s, '로그인/sub')])
  expect(git(s, 'status', '--porcelain')).toBe('')

  s.script([...anew([DONE]), ...anew(oneByOne(bash('cat b.txt')))])
  expect(await s.run(['-p', 'the-second', '-w'], { cwd: 'sub' })).toMatchObject({ code: 0, stderr: '' })
  expect([worktrees(s), branches(s)]).toEqual([['로그인'], ['worktree-로그인']])
  await s.run(['-p', 'again', '-c', '-w', '로그인'], { cwd: 'sub' })
  expect(s.requests.at(-1)?.text).toContain('the-first')
  expect(textsOf(s).at(-1)).toBe('x')
})

gitTest('CwdChanged counts from the worktree, after /clear too', async () => {
  const steps = oneByOne(bash('true'), bash('cd sub'))
  const s = await repository({ files: { 'sub/x': '' }, script: [...steps, ...anew(steps)] })
  const latigo = host(s, ['-w', 'w', ALL, ...settings({ hooks: recording('CwdChanged') })])
  for (const text of ['go', '/clear', 'go']) {
    latigo.say(text)
    await latigo.result()
  }
  await latigo.finish()
  const move = { old_cwd: shelved(s, 'w'), new_cwd: shelved(s, 'w/sub') }
  expect(heard(s)).toMatchObject([move, move])
})

gitTest('a bad name is refused, and nothing is made', async () => {
  const s = await repository()
  for (const name of ['../up', 'fix the bug', 'a.lock', '.git']) {
    const { code, stderr } = await s.run(['-p', 'go', '-w', name])
    expect([code === 0, stderr]).toEqual([false, expect.stringContaining('cannot name a worktree')])
  }
  expect(branches(s)).toEqual([])
})

gitTest('a worktree is not removed from under another session', async () => {
  const [[isIn, arrive], [mayGo, release]] = [latch(), latch()]
  async function wait() {
    arrive()
    await mayGo
    return DONE
  }
  const s = await repository({ script: [DONE], threads: { '[slow]': [wait] } })
  const slow = s.start(['-p', '[slow]', '-w', 'w'])
  await isIn
  expect((await s.run(['-p', 'go', '-w', 'w'])).stderr).toContain('another session is working in it')
  release()
  await slow.done
  expect(worktrees(s)).toEqual([])
})

gitTest('EnterWorktree holds from the next call on and after a resume, until ExitWorktree', async () => {
  const s = await repository({ script: [{ calls: [enter(), write('b.txt'), bash('pwd')] }, DONE] })
  await s.run(['-p', 'go', ALL])
  expect(textsOf(s)[2]).toBe(shelved(s, 'w'))
  s.script(oneByOne(write('c.txt'), enter(), exit('remove'), exit('keep'), write('d.txt'), exit('keep')))
  const run = await s.run(['-p', 'go', '-c', ALL])
  expect(
    resultsOf(s)
      .slice(-6)
      .map(({ isError }) => isError),
  ).toEqual([false, true, true, false, false, true])
  expect(textsOf(s).at(-4)).toContain('2 files not committed (b.txt, c.txt)')
  expect(git(s, 'status', '--porcelain')).toBe('?? d.txt')
  expect(run.stderr).toContain('on the branch worktree-w')

  s.script(oneByOne(bash('pwd'), enter({ path: s.home }), enter({ path: shelved(s, 'w') }), bash('cat c.txt')))
  await s.run(['-p', 'go', '-c', ALL])
  expect(textsOf(s).slice(-4)).toEqual([s.repo, expect.stringContaining('Their names: w'), expect.any(String), 'x'])
})

gitTest('discarding asks the user even when permissions are skipped, as does leaving their own worktree', async () => {
  const discard = exit('remove', { discard_changes: true })
  const s = await repository({ script: [...oneByOne(enter(), write('b.txt'), discard), ...oneByOne(discard)] })
  const latigo = host(s, [ALL, '--allowedTools', 'ExitWorktree'])
  expect((await latigo.turn(DENY)).questions).toMatchObject([{ tool_name: 'ExitWorktree' }])
  expect(existsSync(shelved(s, 'w/b.txt'))).toBe(true)
  await latigo.turn(ALLOW)
  expect([worktrees(s), branches(s)]).toEqual([[], []])
  await latigo.finish()

  s.script(anew(oneByOne(exit('keep'))))
  await s.run(['-p', 'go', '-w', ALL])
  expect(textsOf(s).at(-1)).toContain('only the user can answer')
})

gitTest('plan mode refuses EnterWorktree', async () => {
  const s = await repository({ script: oneByOne(enter()) })
  await s.run(['-p', 'go', '--permission-mode', 'plan'])
  expect(resultsOf(s)).toMatchObject([{ isError: true, text: expect.stringContaining('Plan mode') }])
  expect(branches(s)).toEqual([])
})

for (const [how, args, lead] of [
  ['--worktree', ['-w', 'w'], []],
  ['EnterWorktree', [], [bash('true; touch ../tmp/x'), enter()]],
] as const)
  gitTest(`undo and the receipt cover a session with ${how}, and leave the user's own edits out`, async () => {
    const s = await repository()
    const meanwhile = bash(`echo two > a.txt; sh ${s.home}/user.sh`)
    s.write(`${s.home}/user.sh`, `echo mine > ${s.repo}/mine.txt`)
    s.script(oneByOne(...lead, meanwhile, write('b.txt')))
    const run = await s.run(['-p', 'go', ALL, '--output-format', 'json', ...args])
    const receipt = JSON.stringify(JSON.parse(run.stdout).receipt)
    for (const name of ['w/a.txt', 'w/b.txt']) expect(receipt).toContain(name)
    await yes(s, 'undo')
    expect([s.read(shelved(s, 'w/a.txt')), existsSync(shelved(s, 'w/b.txt'))]).toEqual(['one\n', false])
    expect(s.read('mine.txt')).toBe('mine\n')
  })

gitTest("undo takes back an isolated child's files, and its branch keeps the commit", async () => {
  const s = await repository({
    script: oneByOne(agent('[c]', ISOLATED)),
    threads: { '[c]': oneByOne(bash('echo two > a.txt')) },
  })
  await s.run(['-p', 'go', ALL])
  await yes(s, 'undo')
  expect(s.read(shelved(s, `${worktrees(s)[0]}/a.txt`))).toBe('one\n')
  expect(git(s, 'show', `${branches(s)[0]}:a.txt`)).toBe('two')
})

gitTest('baseRef "fresh" starts from origin/HEAD', async () => {
  const s = await repository({ script: oneByOne(bash('cat a.txt')) })
  git(s, 'update-ref', 'refs/remotes/origin/HEAD', 'HEAD')
  s.write('a.txt', 'two\n')
  git(s, ...AS_USER, 'commit', '-qam', 'second')
  await s.run(['-p', 'go', '-w', ...settings({ worktree: { baseRef: 'fresh' } })])
  expect(textsOf(s)).toEqual(['one'])
})

gitTest('the terminal shows the branch, asks before a discard, and names what is kept at the end', async () => {
  const s = await repository({
    script: oneByOne(write('b.txt'), exit('remove', { discard_changes: true })).slice(0, 2),
  })
  const t = openTerminal(s, ['-w', 'side', '--permission-mode', 'acceptEdits'])
  await t.see('worktree-side')
  await t.say('go')
  await t.see('discard_changes')
  await t.press('escape')
  await t.idle()
  t.type('/exit\r')
  await t.see('latigo --worktree side')
  expect(s.read(shelved(s, 'side/b.txt'))).toBe('x')
})

gitTest('in a worktree, "always" saves a rule for the project, and @ offers the files that are there', async () => {
  const s = await repository({ script: oneByOne(write('src/born.txt'), write('src/next.txt')) })
  const t = openTerminal(s, ['-w', 'side'])
  await t.see('worktree-side')
  await t.say('go')
  await approve(t, 'Make this change', 'down', 'down')
  await t.see('done')
  expect(JSON.parse(s.read('.latigo/settings.local.json')).permissions.allow).toEqual(['Edit(/src/**)'])
  t.type('@bor')
  await t.see('› src/born.txt')
})

gitTest('--verify runs in the worktree', async () => {
  const s = await repository({ script: [{ calls: [enter(), write('b.txt')] }, { ...DONE, repeat: true }] })
  expect((await s.run(['-p', 'go', ALL, '--verify', 'test -f b.txt'])).code).toBe(0)
})

gitTest("an isolated child's hooks run in its worktree, and find their scripts in the checkout", async () => {
  const s = await repository({ script: oneByOne(agent('[c]', ISOLATED)), threads: { '[c]': oneByOne(write('b.txt')) } })
  s.write('guard.sh', 'pwd >&2; exit 2')
  const PreToolUse = [{ matcher: 'Write', hooks: [{ type: 'command', command: 'sh "$CLAUDE_PROJECT_DIR/guard.sh"' }] }]
  await s.run(['-p', 'go', ALL, ...settings({ hooks: { PreToolUse } })])
  expect(textsOf(s, '[c]')[0]).toContain(shelved(s, 'agent-'))
})
