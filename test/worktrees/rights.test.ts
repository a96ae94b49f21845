// In a worktree, the same rules hold for the same paths, and the checkout is closed.
import { expect } from 'bun:test'
import { existsSync } from 'node:fs'
import { agent } from '../agents/helpers'
import { bash, oneByOne, write } from '../approvals/host'
import { configure, sandboxTest } from '../sandbox/helpers'
import { call } from '../support/scenario'
import {
  ALL,
  AS_USER,
  anew,
  git,
  gitTest,
  ISOLATED,
  repository,
  resultsOf,
  settings,
  shelved,
  textsOf,
} from './helpers'

const read = (file_path: string) => call('Read', { file_path })

gitTest('the checkout cannot be written, whatever the mode and the rules allow', async () => {
  const s = await repository({ script: oneByOne(agent('[c]', ISOLATED)) })
  const refused = [
    write(s.path('b.txt')),
    write('link/b.txt'),
    bash(`echo x > ${s.repo}/b.txt`),
    bash(`cp a.txt ${s.repo}/b.txt`),
    bash(`cd ${s.repo} && make`),
    bash(`git -C ${s.repo} checkout -b other`),
    bash(`git --work-tree=${s.repo} checkout -b other`),
    bash(`GIT_DIR=${s.repo}/.git git checkout -b other`),
  ]
  const allowed = [read(s.path('a.txt')), bash(`git -C ${s.repo} log -1`), bash(`cp ${s.repo}/a.txt c.txt`)]
  s.thread('[c]', [{ calls: [bash(`ln -s ${s.repo} link`)] }, { calls: [...refused, ...allowed] }, { text: 'ok' }])
  await s.run(['-p', 'go', ALL, '--allowedTools', `Bash,Write,Edit(/${s.repo}/**)`])
  const results = resultsOf(s, '[c]').slice(1)
  for (const { text } of results.slice(0, refused.length)) expect(text).toContain('while you work in the worktree')
  expect(results.map(({ isError }) => isError)).toEqual([...refused.map(() => true), ...allowed.map(() => false)])
  expect(git(s, 'status', '--porcelain', '--branch')).toBe('## main')
})

gitTest("the checkout's local rules and instructions hold, and its deny rules bind every copy", async () => {
  const s = await repository({
    files: { 'secret/key': 'hush', 'src/a': '', 'src/CLAUDE.md': 'Use tabs here.' },
    script: oneByOne(read('secret/key'), write('src/locked'), write('src/b'), write('other'), bash('cat secret/key')),
  })
  const permissions = { deny: ['Read(/secret/**)', `Edit(/${s.repo}/src/locked)`], allow: ['Edit(/src/**)'] }
  s.write('.claude/settings.local.json', JSON.stringify({ permissions }))
  s.write('CLAUDE.local.md', 'Answer in Korean.')
  await s.run(['-p', 'go', '-w', 'w'], { env: { LATIGO_TRUST: '1' } })
  expect(resultsOf(s).map(({ isError }) => isError)).toEqual([true, true, false, true, true])
  expect(textsOf(s)[0]).toContain('Read(/secret/**)')
  expect(s.requests[0].text).toContain('Answer in Korean.')
  expect(s.requests.at(-1)?.text).toContain('Use tabs here.')

  s.script(anew(oneByOne(read(shelved(s, 'w/secret/key')), read(shelved(s, 'w/a.txt')))))
  await s.run(['-p', 'go', ALL])
  expect(
    resultsOf(s)
      .slice(-2)
      .map(({ isError }) => isError),
  ).toEqual([true, false])
})

for (const [name, allowWrite] of [
  ['as it comes', []],
  ['with a folder above the checkout open', ['..']],
] as const)
  sandboxTest(`the sandbox closes the checkout and lets git commit, ${name}`, async () => {
    const s = await repository({ files: { 'secret/key': 'hush' } })
    s.write('../beside/x', '')
    const targets = ['a.txt', 'new', '.git/HEAD', '.git/index', '../beside/x'].map((each) => s.path(each)).join(' ')
    s.write(
      'try.sh',
      `for f in ${targets}; do (echo >> $f) 2>/dev/null && echo $f; done; cat secret/key 2>/dev/null; echo end`,
    )
    git(s, 'add', '-A')
    git(s, ...AS_USER, 'commit', '-qm', 'script')
    configure(s, { filesystem: { allowWrite: allowWrite.map((each) => s.path(each)) } })
    s.script(
      oneByOne(bash('sh try.sh'), bash(`echo two > a.txt && git ${AS_USER.join(' ')} commit -qam two && echo ok`)),
    )
    const permissions = { allow: [`Edit(/${s.repo}/**)`], deny: [`Read(/${s.repo}/secret/**)`] }
    await s.run(['-p', 'go', '-w', 'w', ...settings({ permissions })])
    expect(textsOf(s)).toEqual([[...allowWrite.map(() => s.path('../beside/x')), 'end'].join('\n'), 'ok'])
    expect(git(s, 'show', 'worktree-w:a.txt')).toBe('two')
    expect([s.read('a.txt'), existsSync(s.path('new'))]).toEqual(['one\n', false])
  })
