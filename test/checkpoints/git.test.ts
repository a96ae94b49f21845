import { expect } from 'bun:test'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { needs } from '../support/system'
import { file, open, summary, workspace } from './helpers'

const test = needs('git')
// The pause puts the index after every file, so that git's record of them can be trusted.
const commit = (options = '') => `git init -q ${options}; sleep 0.03; git add -A; git commit -qm first`
const FINGERPRINT = 'find .git -type f | sort | xargs cksum'

for (const [kind, setUp] of Object.entries({
  plain: commit(),
  packed: `${commit()}; git gc -q`,
  'SHA-256': commit('--object-format=sha256'),
  'version 4 index': `${commit()}; git update-index --index-version 4`,
}))
  test(`a large repository lends its objects, and is left as it was (${kind})`, () => {
    const files = { '.gitignore': '.env', '.env': 'key', 'src/é': 'clean', 'src/empty': '', staged: '1', hidden: '1' }
    const { sh, step, checkpoints, reopen } = workspace(files, { isLarge: true })
    sh(`${setUp}; printf 2 > staged; git add staged; printf 3 > staged`)
    sh('git update-index --assume-unchanged hidden; printf 2 > hidden')
    const before = sh(FINGERPRINT)
    expect(summary(step('touch bulk/1 && rm bulk/1 && printf filler > bulk/1'))).toEqual([])
    expect(checkpoints.load(file('clean'))).toBeUndefined()

    const found = step('rm .env src/* staged hidden', reopen())
    expect(found.files.map((change) => change.before)).toEqual(['key', '2', '', 'clean', '3'].map((text) => file(text)))
    expect(sh(FINGERPRINT)).toBe(before)
    sh('rm -rf .git')
    expect(checkpoints.load(file('clean'))?.toString()).toBe('clean')
  })

test("files that git converts are copied, and none of the repository's programs runs", () => {
  const attributes = '*.txt text=auto\n*.enc filter=rot\n'
  const files = { '.gitattributes': attributes, 'mixed.txt': 'a\r\nb\n', 'plain.txt': 'p\n', 'x.enc': 'abc' }
  const { root, sh, step, checkpoints } = workspace(files, { isLarge: true })
  sh(`git init -q; git config filter.rot.clean 'touch ../ran; tr a-z b-za'; ${commit()}; rm ../ran`)
  sh(`git config core.fsmonitor 'touch ../ran'; git config filter.rot.smudge 'touch ../ran'`)
  step('true')
  expect(checkpoints.load(file('p\n'))).toBeUndefined()
  expect(step('rm *.txt x.enc').files.map(({ before }) => before)).toEqual([file('a\r\nb\n'), file('p\n'), file('abc')])
  expect(existsSync(join(root, '../ran'))).toBe(false)
})

test('so are files whose line endings core.autocrlf changed', () => {
  const { sh, step } = workspace({ a: 'a\r\n' }, { isLarge: true })
  sh(
    `git config --global core.autocrlf input 2>/dev/null || { mkdir ../home; git config --global core.autocrlf input; }; ${commit()}`,
  )
  expect(step('rm a').files).toEqual([{ path: 'a', before: file('a\r\n') }])
})

test('a command that names .git for deletion gets copies first, and one that hides it gets an honest answer', () => {
  for (const isNamed of [true, false]) {
    const { root, sh, checkpoints } = workspace({ a: 'only' }, { isLarge: true })
    sh(commit())
    const { compare } = checkpoints.take({
      isOpen: true,
      named: isNamed ? [{ path: join(root, '.git'), isDeep: true }] : [],
    })
    sh('rm -rf .git a')
    expect(compare()).toMatchObject({
      files: [
        {
          before: isNamed
            ? file('only')
            : { uncovered: 'its only copy was in git, and that is gone or has other line ends' },
        },
      ],
      gaps: [{ path: '.git' }],
    })
  }
})

test('files stay covered in the steps after git has lost them', () => {
  const { sh, step } = workspace({ a: 'only' }, { isLarge: true })
  sh(commit())
  step('rm -rf .git; git init -q')
  expect(step('rm a').files).toEqual([{ path: 'a', before: file('only') }])
})

test('a commit is named, from a subfolder and a worktree too, and looking is not', () => {
  const { root, home, sh, step } = workspace({ 'sub/a': '1' })
  sh(`${commit()}; git worktree add -q ../tree`)
  const again = 'sleep 0.02; git commit -q --allow-empty -m again'
  expect(summary(step('touch sub/a; git status; git log'))).toEqual([])
  expect(summary(step(again))).toEqual(['?.git'])
  expect(summary(step(again, open(join(root, 'sub'), home)))).toEqual([`?${root}/.git`])
  expect(summary(step(`cd ../tree; ${again}`, open(join(root, '../tree'), home)))).toEqual(['?.git'])
})

test('a dependency folder that git tracks is covered', () => {
  const { sh, step } = workspace({ 'node_modules/m/a': '1' })
  sh(commit())
  expect(summary(step('echo 2 > node_modules/m/a'))).toEqual(['~node_modules/m/a'])
})
