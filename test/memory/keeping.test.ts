import { expect, test } from 'bun:test'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { projectFolder } from '../../src/host/app'
import { call } from '../support/scenario'
import { DONE, read, remembering, times, topic, topics, write } from './helpers'

const errors = (s: Awaited<ReturnType<typeof remembering>>) => s.requests[1].results.map(({ isError }) => isError)

test('with no memories there is a short guide, no side call and nothing on disk', async () => {
  const s = await remembering({ script: [DONE] })
  expect((await s.run(['-p', 'go'])).stderr).toBe('')
  const [guide] = /<notice topic="memory">.*?<\/notice>/s.exec(s.sent()) ?? ['']
  expect(guide).toContain(s.folder)
  expect(guide.replace(s.folder, '').length).toBeLessThan(600)
  expect(s.requests).toHaveLength(1)
  expect(existsSync(s.folder)).toBe(false)
})

test('the agent saves, edits and empties unasked, is not sent its own index, and the next session is', async () => {
  const s = await remembering()
  const [index, file] = [`${s.folder}/MEMORY.md`, `${s.folder}/tabs.md`]
  s.script([
    { calls: [write(file, topic('tabs')), write(index, '- likes tabs\n')] },
    { calls: [call('Edit', { file_path: index, old_string: 'tabs', new_string: 'spaces' })] },
    { calls: [write(file, '')] },
    DONE,
    { ...DONE, breaksPrefix: true },
  ])
  const result = JSON.parse((await s.run(['-p', 'go', '--output-format', 'json'])).stdout)
  expect(result).toMatchObject({ permission_denials: [], receipt: { files_changed: [] } })
  expect(s.read(file)).toBe('')
  expect(s.sent()).not.toContain('memory-index')
  await s.run(['-p', 'again'])
  expect(s.sent()).toContain('- likes spaces')
})

test("Claude Code's memory is read but not written, and nothing else in either home opens", async () => {
  const s = await remembering({ claude: { 'MEMORY.md': '- from Claude', 'notes.txt': 'note' } })
  const project = s.folder.replace(/\/memory$/, '')
  s.write(`${project}/other.md`, 'x')
  s.write(`${s.home}/target.md`, 'mine')
  mkdirSync(s.folder)
  symlinkSync(`${s.home}/target.md`, `${s.folder}/link.md`)
  const refused = [
    write(`${s.claudeFolder}/new.md`),
    write(`${s.folder}/run.sh`),
    write(`${s.folder}/../new.md`),
    write(`${s.folder}/link.md`),
    write(`${s.home}/.latigo/projects/another/memory/MEMORY.md`),
    read(`${s.folder}/link.md`),
    read(`${project}/other.md`),
  ]
  s.script([{ calls: [read(`${s.claudeFolder}/notes.txt`), ...refused] }, DONE])
  const run = await s.run(['-p', 'go', '--output-format', 'json'])
  expect(s.requests[0].text).toContain('- from Claude')
  expect(errors(s)).toEqual([false, ...refused.map(() => true)])
  expect(JSON.parse(run.stdout).permission_denials).toHaveLength(refused.length)
})

test.each([
  ['plan mode', ['--permission-mode', 'plan']],
  ['a deny rule', ['--disallowedTools', 'Edit(~/.latigo/**)']],
])('%s stops a write to memory', async (_, args) => {
  const s = await remembering()
  s.script([{ calls: [write(`${s.folder}/a.md`)] }, DONE])
  await s.run(['-p', 'go', ...args])
  expect(errors(s)).toEqual([true])
  expect(existsSync(s.folder)).toBe(false)
})

test('a rule against reading keeps the index and the topics from every model', async () => {
  const s = await remembering({ memory: { 'MEMORY.md': 'PRIVATE', ...topics('a') } })
  s.script([{ calls: [call('Bash', { command: 'sleep 0.2' })] }, DONE])
  await s.run(['-p', 'go', '--disallowedTools', 'Read(~/.latigo/**)'])
  expect(s.sent()).not.toContain('PRIVATE')
  expect(s.picks()).toEqual([])
})

test("a repository's subfolders and worktrees share its memory", async () => {
  const s = await remembering({
    files: { 'sub/a': 'a' },
    memory: { 'MEMORY.md': 'OURS' },
    claude: { 'MEMORY.md': 'THEIRS' },
  })
  const git = 'git init -q && git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m a'
  execFileSync('sh', ['-c', `${git} && git worktree add -q ../linked`], { cwd: s.repo, env: s.env })
  for (const cwd of ['sub', '../linked']) {
    s.script([{ ...DONE, breaksPrefix: true }])
    await s.run(['-p', 'go'], { cwd })
    expect(s.sent()).toMatch(/THEIRS.*OURS/s)
  }
})

test("Claude Code's folder is found for a path too long for its name", async () => {
  const cwd = `${'deep'.repeat(50)}/한글`
  const s = await remembering({ files: { [`${cwd}/a`]: 'a' }, script: [DONE] })
  let hash = 0n
  for (const char of s.path(cwd)) hash = BigInt.asIntN(32, hash * 31n + BigInt(char.charCodeAt(0)))
  const key = `${s.path(cwd).replace(/\W|_/g, '-').slice(0, 200)}-${(hash < 0 ? -hash : hash).toString(36)}`
  s.write(`${s.home}/.claude/projects/${key}/memory/MEMORY.md`, 'THEIRS')
  await s.run(['-p', 'go'], { cwd })
  expect(s.sent()).toContain('THEIRS')
  expect(s.sent()).toContain(projectFolder({ HOME: s.home }, s.path(cwd)))
})

test('an index is sent once across a resume, again when the user changes it, and withdrawn when it goes', async () => {
  const s = await remembering({ memory: { 'MEMORY.md': 'FIRST' }, script: [DONE] })
  const editing = (text: string) => () => {
    s.write(`${s.folder}/MEMORY.md`, text)
    return { calls: [call('Glob', { pattern: '*' })] }
  }
  await s.run(['-p', 'go'])
  s.script([editing('SECOND'), editing(''), DONE])
  await s.run(['-p', 'on', '--continue'])
  expect(['FIRST', 'SECOND', 'no longer applies'].map((part) => times(s.sent(), part))).toEqual([1, 1, 1])
})

test.each([
  ['lines', `${'- line\n'.repeat(199)}KEPT\nLOST`],
  ['bytes', `KEPT\n${'한'.repeat(9000)}LOST`],
])('an index with too many %s is cut, with a warning', async (_, index) => {
  const s = await remembering({ memory: { 'MEMORY.md': index }, script: [DONE] })
  expect((await s.run(['-p', 'go'])).stderr).toContain(`Only the start of ${s.folder}/MEMORY.md`)
  expect(s.sent()).toMatch(/KEPT.*Cut here/s)
  expect(s.sent()).not.toMatch(/LOST|\uFFFD/)
})

const BAD: Record<string, (path: string, s: Awaited<ReturnType<typeof remembering>>) => unknown> = {
  huge: (path, s) => s.write(path, 'SECRET'.repeat(200_000)),
  binary: (path, s) => s.write(path, 'SECRET\0'),
  'a folder': (path) => mkdirSync(path),
  'a pipe': (path) => execFileSync('mkfifo', [path]),
  'a loop of links': (path) => symlinkSync(path, path),
  'a link out of the folder': (path, s) => symlinkSync(s.path('key'), path),
}

test.each(Object.keys(BAD))('a memory file that is %s is named once, and the session runs', async (kind) => {
  const s = await remembering({ files: { key: 'SECRET' } })
  mkdirSync(s.folder, { recursive: true })
  for (const name of ['MEMORY.md', 'topic.md']) BAD[kind](`${s.folder}/${name}`, s)
  s.script([{ calls: [call('Glob', { pattern: '*' })] }, DONE])
  const run = await s.run(['-p', 'go'])
  expect(run.code).toBe(0)
  expect(run.stderr.split('\n').filter((line) => line.includes(`${s.folder}/MEMORY.md`))).toHaveLength(1)
  expect(s.sent()).not.toContain('SECRET')
  expect((await s.run(['-p', '/memory'])).stdout).toContain(`${s.folder}/topic.md`)
})

test.each([
  ['autoMemoryEnabled', { settings: { autoMemoryEnabled: false } }, [], {}],
  ['an untrusted project', { files: { '.claude/settings.json': '{"autoMemoryEnabled":false}' } }, [], {}],
  ['the variable', {}, [], { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' }],
  ['--bare', {}, ['--bare'], {}],
])('%s turns memory off', async (_, options, args, env) => {
  const s = await remembering({ ...options, memory: { 'MEMORY.md': 'OURS', ...topics('a') } })
  s.script([{ calls: [read(`${s.folder}/a.md`), call('Bash', { command: `echo > ${s.folder}/b.md` })] }, DONE])
  await s.run(['-p', 'go', ...args], { env })
  expect(s.requests[0].text).not.toContain('topic="memory')
  expect(errors(s)).toEqual([true, true])
  expect((await s.run(['-p', '/memory', ...args], { env })).stdout).toContain('Memory is off')
})

test.each([
  ['~/notes', true],
  ['~/.latigo/notes', true],
  ['~/.claude/notes', false],
])('autoMemoryDirectory %s is loaded, and written: %p', async (autoMemoryDirectory, isWritten) => {
  const s = await remembering({ settings: { autoMemoryDirectory } })
  const folder = autoMemoryDirectory.replace('~', s.home)
  s.write(`${folder}/MEMORY.md`, 'MOVED')
  s.script([{ calls: [write(`${folder}/a.md`)] }, DONE])
  await s.run(['-p', 'go'])
  expect(s.sent()).toContain('MOVED')
  expect(existsSync(`${folder}/a.md`)).toBe(isWritten)
})

test.each([
  [{ settings: { autoMemoryDirectory: '~' } }, 'must be a folder of its own'],
  [{ settings: { autoMemoryDirectory: 'notes' } }, 'must start with / or ~/'],
  [{ files: { '.claude/settings.json': '{"autoMemoryDirectory":"~/notes"}' } }, "cannot be set by a project's files"],
])('%j is ignored', async (options, problem) => {
  const s = await remembering({ ...options, script: [DONE] })
  expect((await s.run(['-p', 'go', '--trust'])).stderr).toContain(problem)
  expect(s.sent()).toContain(s.folder)
})

test('/memory lists the instruction files, and each topic by its description, however its header was saved', async () => {
  const headers = [
    '---\ndescription: tabs: always\n---',
    '\uFEFF--- \r\ndescription: tabs: always \r\n--- ',
    '\n---\ndescription: "tabs: always"\nname: x\n---',
    '---\ndescription: >-\n  tabs:\n  always\nname: x\n---',
  ]
  const memory = Object.fromEntries(headers.map((header, index) => [`${index}.md`, `${header}\nBODY\n`]))
  const s = await remembering({ memory, files: { 'CLAUDE.md': 'rule' } })
  const { stdout } = await s.run(['-p', '/memory'])
  expect(stdout).toContain(`${s.path('CLAUDE.md')} (project)`)
  expect(times(stdout, '(not sent): tabs: always\n')).toBe(headers.length)
})
