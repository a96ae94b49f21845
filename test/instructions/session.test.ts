import { expect, test } from 'bun:test'
import { rmSync } from 'node:fs'
import { call } from '../support/scenario'
import { link, marksIn, opening, project, reads } from './helpers'

const done = { text: 'done' }
const files = {
  'app/CLAUDE.md': 'R_APP @../common.md',
  'app/ui/AGENTS.md': 'R_UI',
  'app/ui/a.tsx': '',
  'common.md': 'R_COMMON',
  'lib/CLAUDE.md': 'R_LIB',
  'lib/b.py': '',
  'node_modules/x/CLAUDE.md': 'R_NEVER',
  'node_modules/x/a.js': '',
  '.claude/rules/py.md': '---\npaths: **/*.{py,pyi}, tools/\n---\nR_PY @../../common.md',
  '.claude/rules/sql.md': '---\npaths:\n  - "db/**"\n  - "!db/old/**"\n---\nR_SQL',
}
const news = (s) => s.requests.map(({ userText }) => marksIn(userText).join(' '))

test("subfolders' files and path rules arrive once, at the first touch by any tool", async () => {
  const write = (file_path) => ({ calls: [call('Write', { file_path, content: '' })] })
  const s = await project(files, [
    reads('app/ui/a.tsx', 'node_modules/x/a.js'),
    reads('app/ui/a.tsx'),
    { calls: [call('Bash', { command: 'cat "lib/b.py" db/absent.sql' })] },
    write('db/old/a.sql'),
    write('db/new.sql'),
    done,
  ])
  await opening(s, ['--permission-mode', 'acceptEdits'])
  expect(news(s)).toEqual(['', 'APP COMMON UI', '', 'PY LIB', '', 'SQL'])
  expect(s.requests[3].userText).toContain('for work in lib/')
  expect(s.requests[3].userText).toContain('for files that match **/*.{py,pyi}, tools/')
})

test.each([
  [call('Bash', { command: 'cd lib && cat b.py' }), 'PY COMMON LIB'],
  [call('Bash', { command: '(cd app; cd ui; cat a.tsx)' }), 'APP COMMON UI'],
  [call('Bash', { command: 'ls lib' }), 'LIB'],
  [call('Grep', { pattern: 'x', path: 'lib' }), 'LIB'],
  [call('Bash', { command: 'echo lib' }), ''],
])('%j brings %p', async (used, marks) => {
  const s = await project(files, [{ calls: [used] }, done])
  await opening(s, ['--allowedTools', 'Bash'])
  expect(news(s)).toEqual(['', marks])
})

test('a subfolder that links outside, or that may not be read, gives nothing', async () => {
  const s = await project({ ...files, '../out/CLAUDE.md': 'R_OUT', '../out/a': '' }, [
    reads('far/a', 'app/ui/a.tsx'),
    done,
  ])
  link(s, 'far', '../out')
  expect((await opening(s, ['--disallowedTools', 'Read(app/**)'])).marks).toEqual([])
})

test('they are still known after a resume, and forgotten by /clear', async () => {
  const s = await project(files, [reads('lib/b.py'), done, done, done, { ...done, breaksPrefix: true }])
  await opening(s)
  await opening(s, ['-c'])
  s.write('lib/CLAUDE.md', 'R_LIB2')
  s.write('.claude/rules/py.md', '---\npaths: "**/*.py"\n---\nR_PY2')
  await opening(s, ['-c'])
  expect(news(s)).toEqual(['', 'PY COMMON LIB', '', 'PY2 LIB2'])
  expect(s.requests[2].userText).not.toContain('withdrawn')
  expect(s.requests[3].userText).toContain('common.md are withdrawn')
  await s.run(['-p', '/clear', '-c'])
  expect((await opening(s, ['-c'])).marks).toEqual([])
})

test('a file that changes, appears or goes arrives at the next step, and is warned about once', async () => {
  const after = (change) => () => {
    change()
    return reads('a.txt')
  }
  const s = await project({ 'CLAUDE.md': 'R_ONE \u200B', 'a.txt': '' }, [
    after(() => s.write('.claude/rules/deep/new.md', 'R_NEW')),
    after(() => s.write('CLAUDE.md', 'R_TWO')),
    after(() => rmSync(s.path('CLAUDE.md'))),
    reads('a.txt'),
    done,
  ])
  const { stderr } = await opening(s)
  expect(news(s)).toEqual(['ONE', 'NEW', 'TWO', '', ''])
  expect(s.requests.map(({ userText }) => userText.includes('CLAUDE.md are withdrawn'))).toEqual([
    false,
    false,
    false,
    true,
    false,
  ])
  expect(stderr.match(/U\+200B/g)).toHaveLength(1)
})

test('a summary that omits them loses none', async () => {
  const summary = { text: `## Goal\n${'The agent read a file in the library. '.repeat(10)}` }
  const s = await project({ ...files, 'CLAUDE.md': 'R_ROOT', 'lib/b.py': 'print(1)\n'.repeat(3000) }, [
    reads('lib/b.py'),
    done,
    summary,
    { ...done, breaksPrefix: true },
  ])
  await opening(s)
  expect((await s.run(['-p', '/compact', '-c'])).stdout).toContain('/uncompact')
  expect((await opening(s, ['-c'])).marks).toEqual(['ROOT', 'PY', 'COMMON', 'LIB'])
})

test('/init asks for the instruction file, and the one that is written takes effect', async () => {
  const s = await project({}, [{ calls: [call('Write', { file_path: 'CLAUDE.md', content: 'R_MADE' })] }, done])
  await opening(s, ['--permission-mode', 'acceptEdits'], {}, '/init keep it short')
  expect(s.requests[0].userText).toMatch(/create CLAUDE\.md.*\/init keep it short/s)
  expect(news(s)).toEqual(['', 'MADE'])
})
