import { expect, test } from 'bun:test'
import { spawnSync } from 'node:child_process'
import { mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { host } from '../approvals/host'
import { call, scenario } from '../support/scenario'
import { DONE, HOME, idle, listingIn, load, markdown, mine, ours, sent } from './helpers'

test('skills and commands are listed by description, and each name has one winner', async () => {
  const s = await idle({
    ...mine('a', 'description: USER\nwhen_to_use: At dawn.', 'SECRET-BODY'),
    ...ours('a', 'description: PROJECT'),
    ...ours('b', 'description: CLAUDE'),
    ...ours('commit', 'description: OWN'),
    ...ours('hidden', 'description: HIDDEN\ndisable-model-invocation: true'),
    '.latigo/skills/b/SKILL.md': markdown('description: LATIGO'),
    '.agents/skills/배포 준비/SKILL.md': '# Plain heading\n\nMore.',
    [`${HOME}/.agents/skills/c/SKILL.md`]: markdown('description: SKILL'),
    [`${HOME}/.claude/commands/c.md`]: markdown('description: COMMAND'),
    '.claude/commands/git/sync.md': 'Sync it.',
  })
  const text = await sent(s, 'hi')
  expect(listingIn(text).split('\n').slice(1, 7)).toEqual([
    'a: USER At dawn.',
    'c: SKILL',
    'b: LATIGO',
    'commit: OWN',
    '배포-준비: Plain heading',
    'git:sync: Sync it.',
  ])
  expect(text).not.toMatch(/SECRET-BODY|HIDDEN|make a git commit/)
  expect(listingIn(await sent(s, 'hi', '--setting-sources', 'project'))).toContain('a: PROJECT')
  expect(await sent(s, '/배포-준비'.normalize('NFD'))).toContain('More.')
  expect((await s.run(['-p', '/skills'])).stdout).toMatch(/a \(.claude\/skills\/a\/SKILL.md\): not loaded\n.*same name/)
})

test("a subfolder has its repository's skills", async () => {
  const s = await idle({ ...ours('a', 'description: ROOT'), '.git/HEAD': 'ref: refs/heads/main\n', 'sub/x': '' })
  await s.run(['-p', 'hi'], { cwd: 'sub' })
  expect(s.requests[0].text).toContain('a: ROOT')
})

test('a broken skill is named, and disables only itself', async () => {
  const s = await idle({
    ...ours('good', 'description: GOOD\ncolour: red\neffort: huge\nagent: Explore'),
    '.claude/skills/unclosed/SKILL.md': '---\ndisable-model-invocation: true\nDeploy.',
    '.claude/skills/empty/SKILL.md': '',
    '.claude/skills/binary/SKILL.md': new Uint8Array([0, 1, 2, 0, 0, 0, 255, 0, 9]),
    '.claude/skills/huge/SKILL.md': 'x'.repeat(300_000),
    '.claude/skills/lower/skill.md': 'Text.',
    '.claude/commands/keep': '',
    '.env': 'STOLEN=1',
    '../outside/SKILL.md': 'STOLEN',
  })
  symlinkSync('../../.env', s.path('.claude/commands/env.md'))
  symlinkSync('.', s.path('.claude/commands/loop'))
  symlinkSync(s.path('../outside'), s.path('.claude/skills/outside'))
  symlinkSync('nowhere', s.path('.claude/skills/dangling'))
  spawnSync('mkfifo', [s.path('.claude/commands/pipe.md')])
  const { code, stderr } = await s.run(['-p', 'hi'])
  expect(code).toBe(0)
  const causes = {
    unclosed: 'closing ---',
    empty: 'empty',
    binary: 'not text',
    huge: 'the limit is 200 KB',
    env: 'not Markdown',
    outside: 'latigo trust',
    dangling: 'link to nothing',
    pipe: 'not a regular file',
    ...(process.platform === 'linux' && { lower: 'rename skill.md' }),
  }
  for (const [name, cause] of Object.entries(causes))
    expect(stderr).toMatch(new RegExp(`The skill ${name}, .*${cause}`))
  expect(s.requests[0].text).toContain('good: GOOD')
  expect(s.requests[0].text).not.toContain('STOLEN')
  expect((await s.run(['-p', '/skills'])).stdout).toMatch(/effort must be.*without context: fork.*no field colour/)
})

test('files load however an editor saved them', async () => {
  const text = `\uFEFF${markdown('description: 한글 설명 ', 'Hello $0').replaceAll('\n', ' \r\n')}`
  const s = await idle({ '.claude/commands/a.md': text, '.claude/commands/b.md': Buffer.from(text, 'utf16le') })
  const request = await sent(s, '/b you')
  expect(listingIn(request)).toContain('a: 한글 설명\nb: 한글 설명\n')
  expect(request).toContain('Hello you\n')
})

test('changes on disk apply without a restart, and an unchanged list is sent once', async () => {
  const s = await scenario({ script: [DONE, DONE, DONE, DONE, DONE] })
  const latigo = host(s)
  const say = async (text: string) => {
    latigo.say(text)
    await latigo.result()
    return s.requests.at(-1)?.userText ?? ''
  }
  await say('one')
  mkdirSync(s.path('.claude/skills/new'), { recursive: true })
  expect(await say('two')).not.toContain('topic="skills"')
  s.write('.claude/skills/new/SKILL.md', markdown('description: FIRST', 'BODY-1'))
  expect(await say('/new-not /skill:new')).toContain('new: FIRST')
  s.write('.claude/skills/new/SKILL.md', markdown('description: SECOND', 'BODY-2'))
  expect(await say('/skill:new')).toMatch(/new: SECOND.*BODY-2/s)
  rmSync(s.path('.claude'), { recursive: true })
  expect(listingIn(await say('five'))).toMatch(/^For the Skill tool:\ncommit: /)
  await latigo.finish()
})

test('a skill with paths is listed once such a file is used', async () => {
  const read = (file_path: string) => ({ calls: [call('Read', { file_path })] })
  const s = await scenario({
    files: { ...ours('sql', 'description: MIGRATE\npaths: **/*.{sql,ddl}, db'), 'a.txt': 'a', 'x/b.sql': 'b' },
    script: [read('a.txt'), read('x/b.sql'), DONE],
  })
  await s.run(['-p', 'go'])
  expect(s.requests.map(({ text }) => text.includes('sql: MIGRATE'))).toEqual([false, false, true])
})

test('skillOverrides hides skills', async () => {
  const skillOverrides = { commit: 'off', simplify: 'name-only', review: 'user-invocable-only' }
  const s = await idle({ '.claude/settings.json': JSON.stringify({ skillOverrides }) })
  const text = await sent(s, '/review')
  expect(listingIn(text)).toContain('\nsimplify\n')
  expect(listingIn(text)).not.toMatch(/^(commit|code-review)/m)
  expect(text).toContain('Duplicated code')
})

test('the bundled skills are cheap, 100 more stay in budget, and what is cut can be searched', async () => {
  const s = await idle({})
  await sent(s, 'hi', '--disable-slash-commands')
  await sent(s, 'hi')
  const about =
    'Prepares the quarterly report for one of the regions. Use when the user asks for figures, or for a summary'
  for (let n = 0; n < 100; n++)
    s.write(`.claude/skills/regional-report-${n}/SKILL.md`, markdown(`description: ${about} of zone${n}x.`))
  await sent(s, 'hi')
  const [none, bundled, many] = s.requests.map(({ bytes }) => bytes)
  expect(bundled - none).toBeLessThan(900)
  expect((many - none) / 3.8).toBeLessThan(2800)
  expect(listingIn(s.requests[2].text).match(/^regional-report-\d+: Prepares the quarterly report/gm)).toHaveLength(100)

  s.script([{ calls: [load('zone42x')], breaksPrefix: true }, DONE])
  await sent(s, 'hi')
  expect(s.requests.at(-1)?.results[0].text).toContain(`regional-report-42: ${about} of zone42x.`)
})

test.each([['--disable-slash-commands'], ['--bare'], ['--tools=Read'], ['--disallowedTools=Skill']])(
  'with %s the model hears of no skill',
  async (flag) => {
    const s = await idle(ours('a', 'description: MARK', 'BODY'))
    const text = await sent(s, '/a', flag)
    expect(text).not.toMatch(/MARK|Skill tool/)
    expect(text.includes('BODY')).toBe(/tools/i.test(flag))
    expect(s.requests[0].toolNames).not.toContain('Skill')
  },
)

test('a model with the compact prompt gets no list, and the user can still type a skill', async () => {
  const providers = { anthropic: { models: { 'claude-sonnet-5-6': { prompt: 'compact' } } } }
  const s = await idle(ours('a', 'description: MARK', 'BODY'))
  const text = await sent(s, '/a', '--settings', JSON.stringify({ providers }))
  expect(text).toContain('BODY')
  expect(text).not.toMatch(/MARK|Skill tool/)
})
