// What a user meets around a worker: their own sessions, a full disk, and what a branch cannot hold.
import { expect } from 'bun:test'
import { readFileSync } from 'node:fs'
import { agent, deferred } from '../../agents/helpers'
import { startProcess } from '../../support/process'
import { needs, until } from '../../support/scenario'
import { git, shelved } from '../../worktrees/helpers'
import { addTask, boardSays, gitTest, repository, taskOf, tasksOf } from '../helpers'
import { ALL, bash, fileOn, first, workOnce, write } from './helpers'

const PRIVATE_MOUNTS = ['--map-root-user', '--mount']
const COMMIT = 'git -c user.name=n -c user.email=n@localhost commit -qm made'

gitTest("--continue passes over a worker's session, and finds the remote child of a killed one", async () => {
  const s = await repository({
    script: [
      { calls: [agent('[far]', { isolation: 'remote', name: 'far' })] },
      { calls: [deferred('SendMessage', { to: 'far', message: '[more]' })] },
      { text: 'Over.', repeat: true },
    ],
    threads: { '[far]': [write('one.txt', '1'), { text: 'One.' }], '[more]': [first({ text: 'No more.' })] },
  })
  const parent = s.start(['-p', 'my own words', ALL])
  await until(() => parent.output.stderr.includes('No worker has taken'))
  parent.kill('SIGKILL')
  await parent.done
  await workOnce(s, [ALL])

  const resumed = s.start(['-p', 'go on', '--continue', ALL])
  await until(() => s.of().length > 1)
  expect(s.of()[1].text).toMatch(/my own words.*still on the work board/s)
  await until(async () => (await tasksOf(s)).length === 2)
  await workOnce(s, [ALL])
  await resumed.done
  expect(s.of().at(-1)!.text).toContain('No more.')
  expect(fileOn(s, (await tasksOf(s))[1].branch, 'one.txt')).toBe('1')
})

gitTest('the receipt names a check that passed with no file changed', async () => {
  const s = await repository({ script: [{ text: 'It was there.' }] })
  const id = await addTask(s, 'Look', '--check', 'test -f a.txt')
  await workOnce(s, [])
  expect(await boardSays(s, ['show', id])).toMatch(/Changed no files\.\s+Check passed: test -f a\.txt/)
})

gitTest('a repository inside the worktree fails the attempt, and its files are kept', async () => {
  const s = await repository({
    script: [
      bash(`mkdir app; echo 1 > app/x; (cd app; git init -q; git add x; ${COMMIT})`),
      { text: 'Made.' },
      first(write('app/x', '2')),
      { text: 'Made plainly.' },
    ],
  })
  const id = await addTask(s, 'Scaffold', '--check', 'test -f app/x')
  await workOnce(s, [ALL])
  expect(s.requests[2].text).toContain('app/ is a git repository of its own')
  expect(readFileSync(shelved(s, `task-${id}-1/app/x`), 'utf8')).toBe('1\n')
  expect(fileOn(s, (await taskOf(s, id)).branch, 'app/x')).toBe('2')
})

gitTest('a submodule is no such repository', async () => {
  const s = await repository()
  git(s, 'clone', '-q', s.repo, s.path('../library'))
  s.write('../home/.gitconfig', '[protocol "file"]\nallow = always\n')
  s.script([bash(`git submodule add ${s.path('../library')} lib`), { text: 'Added.' }])
  const id = await addTask(s, 'Add it', '--check', 'test -f lib/a.txt')
  await workOnce(s, [ALL])
  expect(await taskOf(s, id)).toMatchObject({ state: 'done', attempts: 1 })
})

needs(
  'unshare',
  ...PRIVATE_MOUNTS,
  'true',
)("a worker exits when its board's disk is full, and the task is not lost", async () => {
  const s = await repository({
    script: [bash('echo 1 > one; cat /dev/zero > ~/disk/filler'), { text: 'Done.', optional: true }],
  })
  const script = `mkdir ~/disk; mount -t tmpfs -o size=3m none ~/disk || exit 9
    cp -r . ~/disk/repo; cd ~/disk/repo
    "$0" board add Fill; timeout 25 "$0" worker --model sonnet ${ALL}; echo "exit $?"
    rm ~/disk/filler; "$0" board list --json`
  const { stdout, stderr } = await startProcess(
    'unshare',
    [...PRIVATE_MOUNTS, 'sh', '-c', script, ...s.command([], false)],
    { cwd: s.repo, env: { ...s.env, LATIGO_HOME: `${s.home}/disk/latigo` } },
  ).done
  expect(stdout + stderr).toMatch(/The worker has stopped.*(disk is full|No space left|ENOSPC)/i)
  expect(stdout).toMatch(/exit 1\n.*"state":"(ready|running)"/)
})
