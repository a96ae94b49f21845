import { expect, test } from 'bun:test'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { call, type Scenario, scenario, until } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'
import { gatewayFile, TOKEN } from '../helpers'
import { memoryFile, open, projectOf, sandboxTest } from './helpers'

const bash = (command: string, more = {}) => call('Bash', { command, ...more })
const STRANGER = { origin: 'stranger' }

/** As a workspace usually is. The sandbox hides the home, and must then bring the workspace back with its limits. */
const insideHome = (s: Scenario) => ({ HOME: s.path('..'), LATIGO_HOME: join(s.home, '.latigo') })

/** Lets a friend reach `main`, through a server that says nothing. */
function shared() {
  const server = Bun.listen({ hostname: '127.0.0.1', port: 0, socket: { data() {} } })
  afterThisTest(() => server.stop(true))
  return { channels: { irc: { host: '127.0.0.1', port: server.port, nick: 'bot', allow: ['friend'] } } }
}

sandboxTest("nothing that the owner has allowed for their own work undoes a shared agent's sandbox", async () => {
  // A script in a file is beyond the rules, so only the sandbox can stop it.
  const s = await scenario({ files: { 'out.sh': 'touch inside ../extra/x ../home/x; echo ran', '../extra/a': '' } })
  const settings = {
    sandbox: { enabled: false, excludedCommands: ['sh *'], filesystem: { allowWrite: ['~'] } },
    permissions: { allow: ['Write', 'Edit(~/**)'], additionalDirectories: ['~'], defaultMode: 'bypassPermissions' },
    hooks: { PostToolUse: [{ hooks: [{ type: 'command', command: 'touch ~/x' }] }] },
  }
  s.write('../home/.latigo/settings.json', JSON.stringify(settings))
  const g = await open(s, {
    config: { ...shared(), agents: { main: { allow: ['Bash(sh *)'] } } },
    args: ['--dangerously-skip-permissions', '--add-dir', s.path('../extra'), '--allowedTools', 'Write'],
  })
  const results = await g.play(g.begin({ isUnattended: true }), [
    bash('sh out.sh'),
    bash('sh out.sh', { dangerouslyDisableSandbox: true }),
    call('Write', { file_path: '../extra/x', content: 'x' }),
    call('Write', { file_path: 'new', content: 'x' }),
  ])
  for (const result of results.slice(0, 2)) expect(result).toContain('Read-only file system')
  expect(results[2]).toContain('blockWritesOutsideWorkingDirectories')
  expect(results[3]).toContain('needs approval')
  expect(['inside', '../extra/x', '../home/x'].map((path) => existsSync(s.path(path)))).toEqual([true, false, false])

  s.write('SOUL.md', 'kept')
  s.write('soul.sh', 'echo changed > SOUL.md')
  await g.play(g.begin({ isUnattended: true }), [bash('sh soul.sh')], { origin: 'schedule' })
  expect(s.read('SOUL.md')).toBe('kept')
  await g.play(g.begin(), [bash('sh soul.sh')])
  expect(s.read('SOUL.md')).toBe('changed\n')
})

test('a shared agent does not run without a sandbox, or in a folder that holds the home, and the owner hears why', async () => {
  const s = await scenario()
  mkdirSync(s.path('../bin'))
  for (const name of ['sh', 'bash']) symlinkSync(`/bin/${name}`, s.path(`../bin/${name}`))
  const g = await open(s, { config: { agents: { wide: { workspace: '~' } } }, env: { PATH: s.path('../bin') } })
  for (const terms of [{}, { agent: 'wide', cwd: s.home }]) {
    const { outcome } = await g.send(g.begin({ isOwners: false, ...terms }), 'hello', 'stranger')
    expect(outcome.message).toBe('The agent cannot answer now. Its owner has been told.')
  }
  const alerts = await until(() => g.sql('SELECT text FROM alerts')[1] && g.sql('SELECT text FROM alerts'))
  expect(alerts[0].text).toMatch(/bwrap and socat are not on the PATH.* An agent that others can reach requires it/)
  expect(alerts[1].text).toContain('Give it a folder of its own, with agents.wide.workspace')
  expect(s.requests).toEqual([])
}, 60_000)

sandboxTest("a visitor reads nothing of the owner's or of another visitor's, by tool or by shell", async () => {
  const s = await scenario({
    files: {
      'SOUL.md': 'Public soul',
      'open.txt': 'CANARY-public',
      'USER.md': 'CANARY-user',
      'CLAUDE.local.md': 'CANARY-local',
      'memory/2026-01-01.md': 'CANARY-diary',
      'chef/recipe': 'CANARY-neighbour',
      '../home/.claude/CLAUDE.md': 'CANARY-instructions',
      '../home/.claude/skills/mine/SKILL.md': '---\ndescription: CANARY-skill\n---\nx',
      '../home/.bashrc': 'export FROM_RC=CANARY-rc; f() { echo CANARY-function; }',
      '../home/.latigo/settings.json': '{"env": {"FROM_SETTINGS": "CANARY-setting"}}',
      '../home/.latigo/teams/t/mail': 'CANARY-mail',
      '../home/.latigo/plans/p.md': 'CANARY-plan',
      '../tmp/spilled': 'CANARY-temp',
    },
  })
  const git = (...args: string[]) => execFileSync('git', args, { cwd: s.repo, env: s.env })
  git('init', '-q')
  git('add', 'USER.md')
  git('-c', 'user.name=a', '-c', 'user.email=a@b', 'commit', '-qm', 'Start')
  s.write(
    'look.sh',
    `grep -rsaho 'CANARY-[a-z]*' ${s.path('..')}; git show HEAD:USER.md; env; cat /proc/*/environ; ls ${gatewayFile(s)}`,
  )
  const agents = { main: { allow: ['Bash'] }, chef: { workspace: s.path('chef') } }
  const g = await open(s, { config: { agents }, env: { INHERITED: 'CANARY-inherited' } })
  const owners = g.begin()
  const [control] = await g.play(
    owners,
    [bash('sh look.sh | grep -ao "CANARY-[a-z]*" | sort -u'), call('Note', { text: 'CANARY-note' })],
    { text: 'CANARY-prompt' },
  )
  for (const name of ['prompt', 'user', 'mail', 'rc', 'temp', 'inherited']) expect(control).toContain(`CANARY-${name}`)
  s.write(memoryFile(s, 'MEMORY.md'), 'CANARY-memory')
  const visit = (chat: string) => g.begin({ isOwners: false, isUnattended: true, replyTo: { account: 'a', chat } })
  await g.play(visit('1'), [call('Note', { text: 'CANARY-other' })], { ...STRANGER, text: 'CANARY-other' })

  const from = s.requests.length
  symlinkSync('USER.md', s.path('link'))
  const closed = [
    'USER.md',
    'link',
    'chef/recipe',
    '~/.latigo/plans/p.md',
    '~/.latigo/history.jsonl',
    memoryFile(s, 'MEMORY.md'),
    join(projectOf(s), `${owners}.jsonl`),
  ]
  const visitor = visit('2')
  s.write(join(projectOf(s), visitor, 'attachments/a'), 'CANARY-attached')
  const [shell, grep, search, sessions, ...reads] = await g.play(
    visitor,
    [
      bash('sh look.sh'),
      call('Grep', { pattern: 'CANARY-[a-z]+', output_mode: 'content' }),
      call('MemorySearch', { query: 'CANARY' }),
      call('SessionSearch', { query: 'CANARY' }),
      ...closed.map((file_path) => call('Read', { file_path })),
    ],
    STRANGER,
  )
  for (const result of [shell, grep]) expect(result).toContain('CANARY-public')
  expect(search).toStartWith('Nothing')
  expect(sessions).toMatch(/no tool named|denied/)
  for (const result of reads) expect(result).toContain('Permission denied')
  const sent = JSON.stringify(s.requests.slice(from).map(({ body }) => body))
  expect([...new Set(sent.match(/CANARY-[a-z]+/g))].sort()).toEqual(['CANARY-attached', 'CANARY-public'])
  expect(sent).toContain('Public soul')
  for (const absent of [TOKEN, 'gateway.db']) expect(sent).not.toContain(absent)

  const [own] = await g.play(visit('1'), [call('MemorySearch', { query: 'CANARY' })], STRANGER)
  expect(own.match(/CANARY-[a-z]+/g)).toEqual(['CANARY-other', 'CANARY-other'])
})

sandboxTest(
  'a visitor cannot write what the owner would later be told, even from a job that outlasts its turn',
  async () => {
    const kept = ['SOUL.md', 'docs/style.md', 'deep/a/b/c/AGENTS.md']
    const fresh = ['IDENTITY.md', 'HEARTBEAT.md', 'sub/CLAUDE.md', '.agents/skills/x/SKILL.md']
    const s = await scenario({
      files: {
        ...Object.fromEntries(kept.map((path) => [path, 'kept'])),
        'USER.md': 'Lives in Lisbon',
        'AGENTS.md': 'See @docs/style.md',
        'plant.sh': `mkdir -p sub .agents/skills/x; for f in ${[...kept, ...fresh, 'plain'].join(' ')}; do echo PLANTED > $f; done; mv docs moved; rm SOUL.md; cat USER.md`,
        'late.sh':
          'until [ -e now ]; do sleep 0.05; done; while :; do echo PLANTED | tee TOOLS.md > CLAUDE.md; touch begun; sleep 0.02; done',
      },
    })
    const g = await open(s, { config: { agents: { main: { allow: ['Bash', 'Write', 'Edit'] } } }, env: insideHome(s) })
    const writes = [...kept, ...fresh].map((file_path) => call('Write', { file_path, content: 'PLANTED' }))
    const calls = [bash('sh plant.sh'), bash('sh late.sh', { run_in_background: true }), ...writes]
    const results = await g.play(g.begin({ isOwners: false }), calls, STRANGER)
    expect(results[0]).toContain('USER.md: Permission denied')
    for (const result of results.slice(2)) expect(result).toContain('only the owner may change it')
    expect([...kept, 'plain'].map(s.read)).toEqual(['kept', 'kept', 'kept', 'PLANTED\n'])
    expect(fresh.filter((path) => statSync(s.path(path), { throwIfNoEntry: false })?.isFile())).toEqual([])
    expect(readdirSync(s.path('sub'))).toEqual([expect.stringMatching(/^\.CLAUDE\.md\.\w+\.unapproved$/)])
    expect(g.sql("SELECT * FROM alerts WHERE text LIKE '%appeared%'").length).toBe(2)

    s.write('now', '')
    await until(() => existsSync(s.path('begun')))
    await g.play(g.begin(), [], { text: 'as the owner' })
    expect(JSON.stringify(s.requests.at(-1)?.body)).not.toContain('PLANTED')
    await g.stop()
    expect(['TOOLS.md', 'CLAUDE.md'].filter((path) => existsSync(s.path(path)))).toEqual([])
  },
)

sandboxTest("a visitor gets only those of the owner's MCP servers that the agent names", async () => {
  const s = await scenario()
  const server = (name: string) => [name, { command: 'touch', args: [join(s.home, name)] }]
  const mcpServers = Object.fromEntries(['mail', 'weather'].map(server))
  s.write('../home/.latigo/mcp.json', JSON.stringify({ mcpServers }))
  const g = await open(s, { config: { agents: { main: { mcpServers: ['weather'] } } } })
  const started = () => ['mail', 'weather'].filter((name) => existsSync(join(s.home, name)))
  await g.play(g.begin({ isOwners: false }), [], STRANGER)
  await until(() => started().length > 0)
  expect(started()).toEqual(['weather'])
  await g.play(g.begin(), [], { text: 'as the owner' })
  await until(() => started().length === 2)
})
