// Children in worktrees of their own.
import { expect } from 'bun:test'
import { chmodSync, existsSync, lstatSync } from 'node:fs'
import { agent, deferred, latch } from '../agents/helpers'
import { bash, DONE, oneByOne, write } from '../approvals/host'
import { call, scenario } from '../support/scenario'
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

const isolating = (key = '[c]') => oneByOne(agent(key, ISOLATED))

gitTest("three children edit one file, and the user's tree is untouched until their branches are merged", async () => {
  const original = 'red\n-\n-\n-\ngreen\n-\n-\n-\nblue\n'
  const colours = ['red', 'green', 'blue']
  const [allThere, release] = latch()
  let arrived = 0
  const thread = (colour: string) => [
    { calls: [call('Read', { file_path: 'a.txt' })] },
    async () => {
      if (++arrived === colours.length) release()
      await allThere
      return { calls: [call('Edit', { file_path: 'a.txt', old_string: colour, new_string: colour.toUpperCase() })] }
    },
    DONE,
  ]
  const s = await repository({
    files: { 'a.txt': original },
    script: [{ calls: colours.map((colour) => agent(`[${colour}]`, ISOLATED)) }, DONE],
    threads: Object.fromEntries(colours.map((colour) => [`[${colour}]`, thread(colour)])),
  })
  const run = await s.run(['-p', 'go', '--permission-mode', 'acceptEdits'])
  expect(run.code).toBe(0)
  expect(s.read('a.txt')).toBe(original)
  expect(git(s, 'status', '--porcelain', '--ignored')).toBe('')

  const reported = textsOf(s).map((text) => /on the branch (worktree-\S+)\./.exec(text)?.[1] ?? '')
  expect(reported.toSorted()).toEqual(branches(s))
  expect(reported).toHaveLength(3)
  for (const text of textsOf(s)) expect(text).toContain('What it left uncommitted has been committed')
  for (const branch of reported) {
    expect(run.stderr).toContain(branch)
    git(s, ...AS_USER, 'merge', '-q', '--no-edit', branch)
  }
  expect(s.read('a.txt')).toBe(original.toUpperCase())
})

gitTest('untouched worktrees go with their branches, though many are made at once', async () => {
  const keys = Array.from({ length: 8 }, (_, at) => `[${at}]`)
  const s = await repository({
    script: [{ calls: keys.map((key) => agent(key, ISOLATED)) }, DONE],
    threads: Object.fromEntries(keys.map((key) => [key, oneByOne(bash('git status --short; cat a.txt'))])),
  })
  s.write('a.txt', 'mine\n')
  expect(await s.run(['-p', 'go'])).toMatchObject({ code: 0, stderr: '' })
  for (const key of keys) expect(textsOf(s, key)).toEqual(['one'])
  expect(s.of('[0]')[0].text).toContain('has uncommitted changes, which are not in the worktree')
  expect([branches(s), worktrees(s)]).toEqual([[], []])
  expect(git(s, 'worktree', 'list').split('\n')).toHaveLength(1)
})

for (const [what, command, told] of [
  ['an ignored file', 'echo x > out.log', '1 file not committed (out.log)'],
  ['a commit', `git ${AS_USER.join(' ')} commit -q --allow-empty -m x`, '1 new commit'],
  ['a detached HEAD', 'git checkout -q --detach; echo x > b.txt', 'left its branch'],
  ['a broken index', 'echo x > "$(git rev-parse --git-path index)"', 'nothing could be committed'],
])
  gitTest(`a worktree with ${what} is kept`, async () => {
    const s = await repository({
      files: { '.gitignore': '*.log\n' },
      script: isolating(),
      threads: { '[c]': oneByOne(bash(command)) },
    })
    await s.run(['-p', 'go', ALL])
    expect(textsOf(s)[0]).toContain(told)
    expect([branches(s).length, worktrees(s).length]).toEqual([1, 1])
  })

gitTest('outside git, or without a commit, the parent is told why and carries on', async () => {
  const s = await scenario({ script: [...isolating(), ...anew(isolating())] })
  expect(await s.run(['-p', 'go'])).toMatchObject({ code: 0, stdout: 'done\n' })
  git(s, 'init', '-q')
  expect(await s.run(['-p', 'go'])).toMatchObject({ code: 0, stdout: 'done\n' })
  expect(resultsOf(s)).toMatchObject([
    { isError: true, text: expect.stringContaining('needs a git repository') },
    { isError: true, text: expect.stringContaining('has none yet') },
  ])
  expect(existsSync(`${s.home}/.latigo/worktrees`)).toBe(false)
})

gitTest('a resumed child is back in its worktree, and its own isolated child starts from its commits', async () => {
  const s = await repository({
    script: oneByOne(agent('[c]', { ...ISOLATED, name: 'kid' })),
    threads: { '[c]': oneByOne(write('b.txt', 'kid')) },
  })
  await s.run(['-p', 'go', ALL])
  const [first] = worktrees(s)
  s.script([{ calls: [deferred('SendMessage', { to: 'kid', message: 'more' })] }, { ...DONE, repeat: true }])
  s.thread('[c]', oneByOne(agent('[g]', ISOLATED)))
  s.thread('[g]', oneByOne(bash('cat b.txt'), write(shelved(s, `${first}/x`)), write(s.path('x')), write('g.txt')))
  await s.run(['-p', 'go', '-c', ALL])
  expect(textsOf(s, '[g]')[0]).toBe('kid')
  expect(resultsOf(s, '[g]').map(({ isError }) => isError)).toEqual([false, true, true, false])
  expect(worktrees(s)).toHaveLength(2)
})

gitTest('no hook or fsmonitor runs, and a filter only once the repository is trusted', async () => {
  const s = await repository({ files: { '.gitattributes': '*.txt filter=f\n' } })
  const mark = (name: string) => `touch ${s.home}/ran-${name}`
  const names = ['post-checkout', 'pre-commit', 'post-commit', 'reference-transaction', 'post-index-change']
  for (const key of ['clean', 'smudge']) git(s, 'config', `filter.f.${key}`, `${mark(key)}; cat`)
  git(s, 'config', 'core.fsmonitor', mark('fsmonitor'))
  for (const name of names) {
    s.write(`.git/hooks/${name}`, `#!/bin/sh\n${mark(name)}\n`)
    chmodSync(s.path(`.git/hooks/${name}`), 0o755)
  }
  const ran = () => [...names, 'fsmonitor', 'clean', 'smudge'].filter((name) => existsSync(`${s.home}/ran-${name}`))
  for (const [env, expected] of [
    [{}, []],
    [{ LATIGO_TRUST: '1' }, ['clean', 'smudge']],
  ] as const) {
    s.script(anew(isolating()))
    s.thread('[c]', anew(oneByOne(write('b.txt'))))
    await s.run(['-p', 'go', '--permission-mode', 'acceptEdits'], { env })
    expect(textsOf(s).at(-1)).toContain('has been committed')
    expect(ran()).toEqual([...expected])
  }
})

gitTest('links, copies and sparse paths are neither work nor committed', async () => {
  const files = { '.gitignore': 'deps/\n.env\n', '.worktreeinclude': '.env\nloose\n', 'in/a': '', 'out/a': '' }
  const s = await repository({
    files,
    script: [{ calls: [agent('[look]', ISOLATED), agent('[edit]', ISOLATED)] }, DONE],
    threads: { '[look]': oneByOne(bash('ls; cat .env deps/d')), '[edit]': oneByOne(write('new/b')) },
  })
  for (const name of ['.env', 'deps/d', 'loose']) s.write(name, `${name}\n`)
  s.write('../above/x', '')
  const worktree = { symlinkDirectories: ['deps', '../above', 'absent'], sparsePaths: ['in'] }
  const run = await s.run(['-p', 'go', ALL, ...settings({ worktree })])
  expect(run.stderr).toContain('../above was left out of the worktree: it lies outside the repository')
  expect(textsOf(s, '[look]')).toEqual(['a.txt\ndeps\nin\n.env\ndeps/d'])
  expect(branches(s)).toHaveLength(1)
  expect(lstatSync(shelved(s, `${worktrees(s)[0]}/deps`)).isSymbolicLink()).toBe(true)
  expect(git(s, 'diff', '--name-status', 'main', ...branches(s))).toBe('A\tnew/b')
  expect(s.read('deps/d')).toBe('deps/d\n')
})

for (const [form, bytes] of [
  ['a BOM, CRLF and trailing spaces', Buffer.from('\uFEFF비밀 키.env  \r\n# a note\r\n')],
  ['UTF-16', Buffer.from('\uFEFF비밀 키.env\r\n', 'utf16le')],
] as const)
  gitTest(`.worktreeinclude may have ${form}`, async () => {
    const files = { '.gitignore': '*.env\n', '.worktreeinclude': bytes, '비밀 키.env': 'copied', 'other.env': 'not' }
    const s = await repository({ files, script: isolating(), threads: { '[c]': oneByOne(bash('cat *.env')) } })
    await s.run(['-p', 'go', ALL])
    expect(textsOf(s, '[c]')).toEqual(['copied'])
  })

gitTest('hooks make and remove the folder, outside git too, and one that fails stops the child', async () => {
  const s = await scenario({
    script: [{ calls: [agent('[look]', ISOLATED), agent('[edit]', ISOLATED)] }, DONE, ...anew(isolating())],
    threads: { '[look]': oneByOne(bash('pwd')), '[edit]': oneByOne(write('b.txt')) },
  })
  const field = (name: string) => `$(sed 's/.*"${name}":"\\([^"]*\\)".*/\\1/')`
  const hook = (command: string) => [{ hooks: [{ type: 'command', command }] }]
  const WorktreeCreate = hook(`d="$HOME/made here/${field('name')}"; mkdir -p "$d"; echo Making; echo "$d"`)
  const WorktreeRemove = hook(`rmdir "${field('worktree_path')}"`)
  await s.run(['-p', 'go', ALL, ...settings({ hooks: { WorktreeCreate, WorktreeRemove } })])
  const [looked = ''] = textsOf(s, '[look]')
  expect(looked).toStartWith(`${s.home}/made here/agent-`)
  expect(existsSync(looked)).toBe(false)
  expect(s.read(`${/in the worktree (.*)\.\]/.exec(textsOf(s)[1])?.[1]}/b.txt`)).toBe('x')

  await s.run(['-p', 'go', ...settings({ hooks: { WorktreeCreate: hook('echo no room >&2; exit 1') } })])
  expect(resultsOf(s).at(-1)).toMatchObject({ isError: true, text: expect.stringContaining('no room') })
})
