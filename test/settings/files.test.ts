import { expect, test } from 'bun:test'
import { mkdirSync, symlinkSync } from 'node:fs'
import { allow, bash, deny, PROJECT, USER, world } from './support'

const TEXT = '{\n  "permissions": { "deny": ["Read(café)"] }\n}\n'

test.each([
  ['comments', `// mine\n${TEXT.replace('[', '[/* why */')}`],
  ['trailing commas', TEXT.replace(']', ',],')],
  ['a byte order mark', `\uFEFF${TEXT}`],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['UTF-16LE', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\uFEFF${TEXT}`, 'utf16le').swap16()],
  ['a rule without its brackets', TEXT.replace(/[[\]]/g, '')],
])('a file with %s loads', async (_, content) => {
  const run = await (await world({ [USER]: content })).latigo(['config', 'list', '--json'])
  expect(run).toMatchObject({ stderr: '', json: [{ key: 'permissions.deny', value: 'Read(café)' }] })
})

test('each wrong key is reported with its file, and the rest applies', async () => {
  const s = await world({
    [USER]: { modle: 'x', effortLevel: 'huge', env: [], sandbox: true, permissions: { deny: [7, 'Bash(x)'] } },
  })
  const run = await s.latigo(['config', 'list', '--json'])
  expect(run).toMatchObject({ code: 0, json: [{ value: 'Bash(x)' }] })
  const lines = run.stderr.trimEnd().split('\n')
  expect(lines.map((line) => line.startsWith(`latigo: ${s.path(USER)}: `) && /"(.*?)"/.exec(line)?.[1])).toEqual([
    'effortLevel',
    'env',
    'sandbox',
    'permissions.deny',
    'modle',
  ])
})

test.each([
  ['{"permissions": {"deny": ["Bash"]},\n"permissions": {}}', '"permissions" appears again at line 2'],
  [Buffer.from(TEXT, 'latin1'), 'UTF-8'],
])('a file that loses something is reported, and not rewritten (%#)', async (content, words) => {
  const s = await world({ [USER]: content })
  expect((await s.latigo(['config', 'list'])).stderr).toContain(words)
  const run = await s.latigo(['config', 'set', 'model', 'opus'])
  expect([run.code, s.bytes(USER)]).toEqual([1, Buffer.from(content)])
  expect(run.stderr).toContain(words)
})

test('a file that does not parse stops a run and a change, and is left untouched', async () => {
  const broken = '{\n  "permissions": { "deny": ["Bash"]\n}'
  const s = await world({ [USER]: broken })
  const stderr = `latigo: ${s.path(USER)} is not valid JSON: close brace expected at line 3, column 2.\n`
  for (const args of ['-p go', 'config list', 'config set permissions.allow Edit', 'config unset permissions'])
    expect(await s.latigo(args.split(' '))).toMatchObject({ code: 1, stdout: '', stderr })
  expect([s.read(USER), s.requests]).toEqual([broken, []])
})

test('a missing --settings file, and a settings file that is a device, stop the run', async () => {
  const s = await world()
  expect((await s.run(['-p', 'go', '--settings', 'no.json'])).stderr).toContain('no.json: there is no such file')
  mkdirSync(s.path('.latigo'))
  symlinkSync('/dev/null', s.path(PROJECT))
  expect(await s.run(['-p', 'go'])).toMatchObject({ code: 1, stderr: expect.stringContaining('not a regular file') })
})

test('a change applies at the next step, and a file that breaks keeps its rules', async () => {
  const s = await world({ [USER]: { ...allow('Bash'), env: { WORD: 'one' } } })
  const calls = [bash('echo $WORD'), bash('touch made')]
  const savingMeanwhile = (text: string) => () => {
    s.write(USER, text)
    return { calls }
  }
  const changed = JSON.stringify({
    permissions: { allow: ['Bash'], ...deny('Bash(touch *)').permissions },
    env: { WORD: 'two' },
  })
  s.script([savingMeanwhile(changed), savingMeanwhile('{ "env"'), { calls }, { text: 'done' }])
  const run = await s.run(['-p', 'go'])
  expect(s.requests.slice(1).map(({ results }) => [results[0].text.trim(), results[1].isError])).toEqual([
    ['one', false],
    ['two', true],
    ['two', true],
  ])
  expect(run.stderr.match(/line 1, column 8\. Its earlier settings stay in force/g)).toHaveLength(1)
  expect([run.code, s.read(USER)]).toEqual([0, '{ "env"'])
})

test('a CLAUDE.md that only points to AGENTS.md loads that', async () => {
  const s = await world({ 'CLAUDE.md': '@AGENTS.md\r\n' }, [{ text: 'a' }, { text: 'b', breaksPrefix: true }])
  expect((await s.run(['-p', 'go'])).stderr).toContain('imports AGENTS.md, and there is no such file')
  s.write('AGENTS.md', 'Use tabs.')
  expect((await s.run(['-p', 'go'])).stderr).toBe('')
  expect(s.requests[1].text).toContain('Use tabs.')
})

test.each([
  [{ env: { A: null } }, '"env.A" must be a string, a number, true or false, not null'],
  [{ autoBackgroundSeconds: '15' }, 'must be a number of at least 0, not "15"'],
  [{ availableModels: [] }, 'is empty, and so limits nothing'],
])('%j is explained', async (settings, words) => {
  expect((await (await world({ [USER]: settings })).latigo(['config', 'list'])).stderr).toContain(words)
})

test.each(['--system-prompt-file', '--append-system-prompt-file'])('an empty %s is pointed out', async (flag) => {
  const s = await world({ 'p.md': ' \n' }, [{ text: 'ok' }])
  const stderr = 'latigo: The system prompt file p.md is empty.\n'
  expect(await s.run(['-p', 'go', flag, 'p.md'])).toMatchObject({ code: 0, stderr })
})
