import { expect, test } from 'bun:test'
import { rmSync } from 'node:fs'
import type { Answer } from '../../src/core/permission'
import { bash, made, oneByOne, write } from '../approvals/host'
import { scenario } from '../support/scenario'
import { live } from './helpers'

const LOCAL = '.latigo/settings.local.json'
const has = expect.stringContaining

const WORKTREE = {
  '.git/worktrees/side/gitdir': '../../../../side/.git\n',
  '../side/.git': 'gitdir: ../repo/.git/worktrees/side\n',
}

test.each([
  ['a subfolder', 'sub', { 'sub/keep': '' }],
  ['a subfolder named like a pattern', '[s]ub', { '[s]ub/keep': '' }],
  ['a worktree', '../side', WORKTREE],
])('"always" in %s saves a path that means the same from the root', async (_, folder, files) => {
  const s = await scenario({ files: { '.git/HEAD': '', ...files } })
  const [inside, outside] = [(name: string) => `${folder}/src/${name}`, 'src/other']
  s.script([
    ...oneByOne(write(s.path(inside('a')))),
    { calls: [write(s.path(inside('b'))), write(s.path(outside))], breaksPrefix: true },
    { text: 'done' },
  ])
  const always: Answer = {
    verdict: 'allow',
    grants: [{ kind: 'rules', behavior: 'allow', rules: ['Edit(/src/**)'], scope: 'local' }],
  }
  const first = await live(s, { cwd: s.path(folder), trust: true, ask: async () => always })
  await first.turn('go')
  first.session.close()
  await (await live(s, { cwd: s.path(folder), trust: true })).turn('go')
  expect(made(s, LOCAL, inside('a'), inside('b'), outside)).toEqual([LOCAL, inside('a'), inside('b')])
})

test('a space ahead of its parenthesis does not widen a rule to the whole tool', async () => {
  const s = await scenario({ script: oneByOne(bash('touch a'), bash('mkdir b')) })
  await s.run(['-p', 'go', '--allowedTools', 'Bash (touch *)'])
  expect(made(s, 'a', 'b')).toEqual(['a'])
})

test('/permissions remove names each kind of rule that goes', async () => {
  const rules = ['Bash(rm *)']
  const s = await scenario({
    files: { [LOCAL]: JSON.stringify({ permissions: { deny: rules, allow: [...rules, ...rules] } }) },
  })
  const { offer, answer } = await live(s, { trust: true })
  expect((await offer('permissions', 'remove'))?.options).toMatchObject([{ detail: 'deny and allow' }])
  expect((await answer('permissions', 'remove Bash(rm *)')).split('\n').sort()).toEqual([
    `Removed the allow rule from ${LOCAL}.`,
    `Removed the deny rule from ${LOCAL}.`,
  ])
})

test('/permissions allow is refused where managed settings alone may allow', async () => {
  const s = await scenario({
    files: { '../managed/managed-settings.json': '{"allowManagedPermissionRulesOnly":true}' },
  })
  const { answer } = await live(s, { managedFolders: [s.path('../managed')] })
  await expect(answer('permissions', 'allow Bash')).rejects.toThrow('allowManagedPermissionRulesOnly')
  expect(made(s, LOCAL)).toEqual([])
  expect(await answer('permissions', 'deny Bash')).toEqual(has('Added'))
})

test('a look at the settings waits for one that is under way', async () => {
  const s = await scenario()
  const { session } = await live(s)
  s.write(LOCAL, '{"permissions":{"deny":["Bash"]}}')
  void session.refreshSettings()
  await session.refreshSettings()
  expect(session.settings().list('permissions.deny')).toEqual(['Bash'])
})

test('a session goes on after a folder from --add-dir is deleted', async () => {
  const s = await scenario({ files: { '../lib/a': '' }, script: [{ text: 'still here' }] })
  const { turn, answer } = await live(s, { extraFolders: ['../lib'] })
  rmSync(s.path('../lib'), { recursive: true })
  s.write('../home/.latigo/settings.json', JSON.stringify({ permissions: { deny: ['WebFetch'] } }))
  expect(await turn('go')).toMatchObject({ reason: 'completed' })
  expect(await answer('permissions', 'list')).toContain('WebFetch')
})
