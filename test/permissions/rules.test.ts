import { describe, expect, test } from 'bun:test'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { decide, isDeniedOutright, suggestionsFor } from '../../src/permissions/decide'
import { scenario } from '../support/scenario'
import { scratchFolder } from '../support/system'
import { bash, judge, policyFor } from './policy'

type Rules = Parameters<typeof policyFor>[0]

const reading = (rules: Rules, path: string) => judge(policyFor(rules), 'Read', { kind: 'read', path })
const writing = (rules: Rules, path: string, tool = 'Write') => judge(policyFor(rules), tool, { kind: 'write', path })

describe('paths', () => {
  test.each([
    // pattern, path, as a deny rule, as an allow rule
    ['//etc/**', '/etc/a/b', true, true],
    ['//etc/**', '/etcetera/a', false, false],
    ['~/notes', '/w/home/notes/a', true, true],
    ['/src/**', '/w/app/src/a', true, true],
    ['/src/**', '/src/a', false, false],
    ['.env', '/w/app/deep/.env', true, true],
    ['./.env', '/w/app/deep/.env', true, true],
    ['.env', '/w/app/.env.local', false, false],
    ['*.pem', '/w/app/.hidden/a.pem', true, true],
    ['dir/**', '/w/app/dir/a', true, true],
    ['dir/**', '/w/app/deep/dir/a', true, false],
    ['dir/', '/w/app/dir/a', true, true],
    ['src/*.ts', '/w/app/src/a.ts', true, true],
    ['src/*.ts', '/w/app/src/deep/a.ts', false, false],
    ['src/*.ts', '/w/app/lib/src/a.ts', false, false],
    ['src/**/*.{ts,js}', '/w/app/src/a/b.js', true, true],
    ['**', '/w/app/a/b', true, true],
    ['./**', '/w/other/a', false, false],
    ['../other/**', '/w/other/a', true, true],
    ['secret.txt', '/w/app/SECRET.txt', true, false],
    ['app/(auth)/*.ts', '/w/app/app/(auth)/a.ts', true, true],
    ['**/(auth)/**', '/w/app/x/(auth)/a.ts', true, true],
    ['비밀/**', '/w/app/비밀/a'.normalize('NFD'), true, true],
    ['keys/**', '/w/app/keys/a\nb', true, true],
  ])('Edit(%s) against %j', (pattern, path, denies, allows) => {
    expect(writing({ deny: [`Edit(${pattern})`] }, path).verdict).toBe(denies ? 'deny' : 'ask')
    expect(writing({ allow: [`Edit(${pattern})`] }, path).verdict).toBe(allows ? 'allow' : 'ask')
  })

  test('a folder that merely has an absolute rule’s name in its path is not caught', () => {
    const rules = { cwd: '/w/dev/app', allow: ['Edit(//w/dev/app/**)'], deny: ['Edit(//dev/**)'] }
    const paths = ['src/a', './src/a', 'src/../src/a'].map((path) => `/w/dev/app/${path}`)
    expect(paths.map((path) => writing(rules, path).verdict)).toEqual(['allow', 'allow', 'allow'])
  })

  test('one slash where two were meant draws a warning that shows what it means', () => {
    const problems: string[] = []
    policyFor({ deny: ['Edit(/dev/**)', 'Edit(/src/**)'], problems })
    expect(problems).toEqual([
      expect.stringMatching(/"Edit\(\/dev\/\*\*\)" means \/w\/app\/dev\/\*\*.*Edit\(\/\/dev\/\*\*\)/),
    ])
  })

  test('Write(path) means Edit(path), a bare name means one tool, and a Read deny stops writing too', () => {
    expect(writing({ deny: ['Write(a)'] }, '/w/app/a', 'Edit').verdict).toBe('deny')
    expect(writing({ allow: ['Edit'] }, '/w/app/a', 'Write').verdict).toBe('ask')
    expect(writing({ allow: ['Write'] }, '/w/other/a').verdict).toBe('allow')
    expect(writing({ allow: ['Write'], deny: ['Read(a)'] }, '/w/app/a').verdict).toBe('deny')
  })

  test('an exception carves only from its own file', () => {
    const own = policyFor({ deny: ['Read(*.env)', 'Read(!public.env)'] })
    const verdicts = (policy: typeof own) =>
      ['public.env', 'a.env'].map((name) => judge(policy, 'Read', { kind: 'read', path: `/w/app/${name}` }).verdict)
    expect(verdicts(own)).toEqual(['allow', 'deny'])
    expect(verdicts({ ...own, rules: [own.rules[0], { ...own.rules[1], origin: 'project.json' }] })).toEqual([
      'deny',
      'deny',
    ])
  })

  test('a link is judged by where it leads, and by its own name for a restriction', () => {
    const root = scratchFolder()
    const cwd = `${root}/app`
    for (const folder of ['app/src', 'app/private', 'out/deep']) mkdirSync(`${root}/${folder}`, { recursive: true })
    writeFileSync(`${cwd}/.env`, '')
    const links = {
      toSource: 'src/a',
      toSecret: '.env',
      'src/out': '../../out/deep',
      'src/dangling': '../../out/new',
      'private/link': '../src/a',
    }
    for (const [name, target] of Object.entries(links)) symlinkSync(target, `${cwd}/${name}`)

    const rules = { cwd, allow: ['Edit(src/**)', 'Edit(src/out/**)'], deny: ['Read(./.env)', 'Edit(private/**)'] }
    const verdicts = ['toSource', 'toSecret', 'src/out/a', 'src/out/../a', 'src/dangling', 'private/link'].map(
      (name) => writing(rules, `${cwd}/${name}`).verdict,
    )
    expect(verdicts).toEqual(['allow', 'deny', 'ask', 'ask', 'ask', 'deny'])
    expect(reading({ cwd }, `${cwd}/src/out/../a`).verdict).toBe('ask')
  })

  test.each([
    ['/w/app/.git/hooks/pre-commit', 'ask'],
    ['/w/app/deep/.GIT/config', 'ask'],
    ['/w/app/.claude/skills/a/SKILL.md', 'ask'],
    ['/w/app/.latigo/settings.json', 'ask'],
    ['/w/app/.claude/worktrees/a/.mcp.json', 'ask'],
    ['/w/app/bunfig.toml', 'ask'],
    ['/w/home/.config/git/config', 'ask'],
    ['/w/home/.zshrc', 'ask'],
    ['/w/home/.latigo/trust.json', 'ask'],
    ['/w/home/.latigo/projects/a/session.jsonl', 'ask'],
    ['/w/home/.latigo/worktrees/a/.git', 'ask'],
    ['/w/home/.latigo/projects/a/memory/MEMORY.md', 'allow'],
    ['/w/home/.latigo/plans/other.md', 'allow'],
    ['/w/home/.latigo/worktrees/a/b', 'allow'],
    ['/w/app/.claude/worktrees/a/b', 'allow'],
    ['/w/app/CLAUDE.md', 'allow'],
    ['/w/app/.gitignore', 'allow'],
    ['/w/app/.github/workflows/a.yml', 'allow'],
  ])('with every permission, writing %s gets %s', (path, verdict) => {
    const rules: Rules = { allow: ['Write', 'Bash', 'Edit(//**)'], mode: 'bypassPermissions' }
    expect([writing(rules, path).verdict, bash(policyFor(rules), `echo x > ${path}`).verdict]).toEqual([
      verdict,
      verdict,
    ])
  })

  test('key files open only to a rule that names a path', () => {
    const key = '/w/home/.latigo/credentials.json'
    expect(reading({ allow: ['Read'] }, key).verdict).toBe('deny')
    expect(reading({ allow: ['Read(~/**)'] }, key).verdict).toBe('deny')
    expect(reading({ allow: ['Read(~/.latigo/credentials.json)'] }, key).verdict).toBe('allow')
    expect(reading({ allow: ['Read(~/.ssh/**)'] }, '/w/home/.ssh/id_rsa').verdict).toBe('allow')
    expect(reading({ allow: ['Read'] }, '/w/home/.ssh/id_rsa.pub').verdict).toBe('allow')
    expect(reading({ allow: ['Read'] }, '/proc/self/environ').verdict).toBe('deny')
  })

  test('the settings that block what is outside bind in bypass mode', () => {
    const rules: Rules = { mode: 'bypassPermissions', blockReadsOutside: true, blockWritesOutside: true }
    const rulings = [reading, writing].flatMap((access) => ['/w/app/a', '/w/b'].map((path) => access(rules, path)))
    expect(rulings.map(({ verdict }) => verdict)).toEqual(['allow', 'deny', 'allow', 'deny'])
  })

  test.each(['/w/app/a.ts', '/w/app/src/[id]/a.ts', '/w/other/(x) *.txt'])(
    'the rule offered for %s covers it, and no more',
    (path) => {
      const allow = suggestionsFor(writing({}, path))
      expect([path, '/w/app/b.ts', '/w/other/(x) y.txt'].map((each) => writing({ allow }, each).verdict)).toEqual([
        'allow',
        'ask',
        'ask',
      ])
    },
  )
})

describe('other tools', () => {
  test.each([
    ['a.test', 'A.test.:8080', true],
    ['a.test', 'sub.a.test', false],
    ['a.test', 'a.test.evil.test', false],
    ['*.b.test', 'x.y.b.test', true],
    ['*.b.test', 'b.test', false],
    ['c.*', 'c.test', true],
    ['c.*', 'c.evil.test', false],
  ])('domain:%s against %s', (domain, host, matches) => {
    expect(judge(policyFor({ allow: [`WebFetch(domain:${domain})`] }), 'WebFetch', { kind: 'net', host }).verdict).toBe(
      matches ? 'allow' : 'ask',
    )
  })

  test.each([
    ['mcp__srv', 'allow', 'deny'],
    ['mcp__srv__open', 'allow', 'deny'],
    ['mcp__srv__o*', 'allow', 'deny'],
    ['mcp__sr', 'ask', 'ask'],
    ['mcp__srv__other', 'ask', 'ask'],
    ['mcp__*', 'ask', 'deny'],
    ['*', 'ask', 'deny'],
  ])('%s against an MCP tool', (rule, asAllow, asDeny) => {
    const verdict = (rules: Rules) => judge(policyFor(rules), 'mcp__srv__open', { kind: 'mcp', server: 'srv' }).verdict
    expect([verdict({ allow: [rule] }), verdict({ deny: [rule] })]).toEqual([asAllow, asDeny])
  })

  test('agents and skills are named, under old names too', () => {
    const policy = policyFor({ deny: ['Task(Explore)', 'Skill(deploy *)'], ask: ['Skill(review)'] })
    const agents = ['Explore', 'Plan'].map((agent) => judge(policy, 'Agent', { kind: 'spawn', agent }))
    const skills = ['deploy', 'review', 'deployment'].map((name) =>
      judge(policy, 'Skill', { kind: 'skill', name, args: 'now' }),
    )
    expect([...agents, ...skills].map(({ verdict }) => verdict)).toEqual(['deny', 'allow', 'deny', 'ask', 'allow'])
  })

  test('a restriction can test a field of the input', () => {
    const policy = policyFor({ deny: ['Bash(run_in_background:true)'] })
    const verdict = (input: object) =>
      decide(policy, { tool: 'Bash', input: { ...input }, effects: [{ kind: 'exec', script: 'ls', cwd: '/w/app' }] })
        .verdict
    expect([{ run_in_background: true }, { run_in_background: false }, {}].map(verdict)).toEqual([
      'deny',
      'allow',
      'allow',
    ])
  })

  test('only a rule for the whole tool takes it away', () => {
    const takesBash = (rule: string) => isDeniedOutright(policyFor({ deny: [rule] }), 'Bash')
    expect(['Bash', 'Bash(*)', 'Bash(rm *)', 'Bash(timeout:5)', 'Read'].map(takesBash)).toEqual([
      true,
      true,
      false,
      false,
      false,
    ])
  })
})

describe('a malformed rule', () => {
  test('is reported with its file, and leaves the others in force', () => {
    const problems: string[] = []
    const policy = policyFor({ allow: ['Bash(make *', 'Bash(npm *)'], deny: ['Bash(npm publish *)'], problems })
    expect(['make', 'npm test', 'npm publish'].map((script) => bash(policy, script).verdict)).toEqual([
      'ask',
      'allow',
      'deny',
    ])
    expect(problems).toEqual([
      'settings.json: the allow rule "Bash(make *" lacks its closing parenthesis, and has no effect.',
    ])
  })

  test.each([
    ['Bash(rm *', 'deny'],
    ['bash(rm *)', 'deny'],
    ['Bash(rm *) please', 'ask'],
    ['Bash: rm', 'ask'],
    ['Bsh(rm *)', 'allow'],
    ['Shell', 'allow'],
    ['rm -rf', 'allow'],
  ])('%s as a deny is never dropped in silence', (rule, verdict) => {
    const problems: string[] = []
    expect(bash(policyFor({ allow: ['Bash'], deny: [rule], problems }), 'rm a').verdict).toBe(verdict)
    expect(problems).toEqual([expect.stringContaining(`"${rule}"`)])
  })
})

test('restrictions that share one string each apply', () => {
  const problems: string[] = []
  const policy = policyFor({ allow: ['Bash'], deny: ['Bash(rm *), Bash(curl *)'], problems })
  expect([bash(policy, 'rm a').verdict, bash(policy, 'curl a').verdict, problems.length]).toEqual(['deny', 'deny', 1])
})

test('a home that is a link keeps its key files closed', () => {
  const root = scratchFolder()
  mkdirSync(`${root}/real`)
  symlinkSync('real', `${root}/home`)
  expect(reading({ home: `${root}/home`, allow: ['Read(~/**)'] }, `${root}/home/.netrc`).verdict).toBe('deny')
})

test('a recursive command asks just where it would reach a denied file, whatever allows it', () => {
  const cwd = scratchFolder()
  mkdirSync(`${cwd}/src`)
  mkdirSync(`${cwd}/config`)
  writeFileSync(`${cwd}/config/.env`, '')
  const verdicts = (rules: Rules, ...scripts: string[]) =>
    scripts.map((script) => bash(policyFor({ cwd, deny: ['Read(.env)'], ...rules }), script).verdict)
  expect(verdicts({}, 'grep -r x src', 'grep -r x .')).toEqual(['allow', 'ask'])
  expect(verdicts({ allow: ['Bash(grep *)'] }, 'grep -r x .')).toEqual(['ask'])
  expect(verdicts({ mode: 'bypassPermissions' }, 'rm -r src', 'rm -r config')).toEqual(['allow', 'ask'])
  expect(verdicts({ allow: ['Bash(git *)'] }, 'git check-ignore config/.env', 'git rm --cached config/.env')).toEqual([
    'allow',
    'allow',
  ])
})

test('emoji are not invisible characters, and a stray joiner is', () => {
  const verdict = (message: string) => bash(policyFor({ allow: ['Bash(git *)'] }), `git commit -m "${message}"`).verdict
  expect(['⚠️ 👨‍💻', 'a\u200Db'].map(verdict)).toEqual(['allow', 'ask'])
})

test('a rule may name any tool that a session offers, or that the gateway adds, and draws no complaint', async () => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  await s.run(['-p', 'hi'])
  const offered: string[] = s.requests[0]?.body.tools.map(({ name }: { name: string }) => name)
  const problems: string[] = []
  policyFor({ deny: [...offered, 'SendFile', 'Note', 'MemorySearch'], problems })
  expect(offered).toContain('Recall')
  expect(problems).toEqual([])
})

test.each(['constructor', 'toString', '__proto__'])('%s is a name like any other that no tool has', (name) => {
  const problems: string[] = []
  const policy = policyFor({ allow: [name], deny: [`${name}(x)`], problems })
  expect(bash(policy, 'make').verdict).toBe('ask')
  expect(problems).toEqual([expect.stringContaining('names no tool'), expect.stringContaining('does not take')])
})
