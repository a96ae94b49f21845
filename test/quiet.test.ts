// Latigo contacts no host that was not configured. strace records each address that it or a child of it turns to.
import { expect } from 'bun:test'
import { agent } from './agents/helpers'
import { mcp, serve, stdio, USER } from './mcp/helpers'
import type { ProtocolName, ScriptStep } from './support/fake/types'
import { startProcess } from './support/process'
import { call, needs, protocols, type Scenario } from './support/scenario'
import { openTerminal } from './support/terminal'
import { png } from './tools/png'
import { workflow } from './workflows/helpers'
import { repository } from './worktrees/helpers'

const traced = needs('strace', '-f', '--seccomp-bpf', '-e', 'trace=connect', 'true')
const STRACE = '-f --seccomp-bpf -qq -A -o ../trace -e trace=connect,sendto,sendmsg,sendmmsg'.split(' ')
const ALLOWED = ['--allowedTools', 'Bash,Edit,Workflow,mcp__toy']
const hooking = (command: string) => JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } })

/** A look-up of a name shows as its name server, at port 53. */
function contacted(s: Scenario): string[] {
  const addresses = s.read('../trace').matchAll(/sa_family=AF_INET6?, sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"/g)
  return [...new Set([...addresses].map(([, port, host]) => `http://${host}:${port}`))].sort()
}

async function run(s: Scenario, ...args: string[]) {
  const env = { ...s.env, LATIGO_MCP_WAIT_MS: '60000' }
  const done = await startProcess('strace', [...STRACE, ...s.command(args)], { cwd: s.repo, env }).done
  expect(done).toMatchObject({ code: 0 })
}

async function fullSession(protocol: ProtocolName) {
  const work: ScriptStep[] = [
    {
      calls: [call('Read', { file_path: 'a.txt' }), call('Grep', { pattern: 'one' }), call('Skill', { skill: 'tidy' })],
    },
    { calls: [call('Read', { file_path: 'dot.png' })] },
    { calls: [call('Edit', { file_path: 'a.txt', old_string: 'one', new_string: 'two' })] },
    { calls: [call('Bash', { command: 'git status --short' }), mcp('echo'), agent('[child]')] },
    workflow({ script: "return await agent('[step]')" }),
  ]
  const s = await repository({
    protocol,
    files: {
      'CLAUDE.md': 'See https://docs.example.com, and @a.txt.',
      '.claude/skills/tidy/SKILL.md': '---\ndescription: Tidies\n---\nTidy up.',
      'dot.png': png(2, 2),
      '../home/.latigo/settings.json': hooking('touch ../stopped'),
      [USER]: JSON.stringify({ mcpServers: { toy: stdio() } }),
    },
    script: [
      ...work,
      { text: `Done. ${'More of it. '.repeat(300)}` },
      { text: 'The summary: the file was changed, and nothing is left to do.', breaksPrefix: true, repeat: true },
    ],
    threads: { '[child]': [{ text: 'ok' }], '[step]': [{ text: 'ok' }] },
  })
  await run(s, '-p', 'go', ...ALLOWED)
  expect(s.requests.flatMap(({ results }) => results.filter(({ isError }) => isError))).toEqual([])
  expect([s.read('a.txt'), s.read('../stopped')]).toEqual(['two\n', ''])
  await run(s, '-p', '/compact', '--continue', ...ALLOWED)
  expect(s.logEntries().map(({ kind }) => kind)).toContain('compact')
  return s
}

for (const protocol of protocols)
  traced(
    `a session with tools, a skill, a hook, a server, children and a compaction contacts only its model: ${protocol}`,
    async () => {
      const s = await fullSession(protocol)
      expect(contacted(s)).toEqual([s.url])
    },
    120_000,
  )

traced('the record shows another address, whether Latigo turns to it or a child does, by TCP or UDP', async () => {
  const [other, datagrams] = [
    serve({ fetch: () => new Response('{}') }),
    await Bun.udpSocket({ hostname: '127.0.0.1' }),
  ]
  const { port } = datagrams
  const s = await repository({ script: [{ calls: [call('Glob', { pattern: '*' })] }, { text: 'ok' }] })
  const hooks = [
    { type: 'http', url: other },
    { type: 'command', command: `bash -c 'echo >/dev/udp/127.0.0.1/${port}'` },
  ]
  await run(s, '-p', 'go', '--settings', JSON.stringify({ hooks: { PreToolUse: [{ hooks }] } })).finally(() =>
    datagrams.close(),
  )
  expect(contacted(s)).toEqual([s.url, other, `http://127.0.0.1:${port}`].sort())
})

traced(
  'a session in the terminal contacts only its model',
  async () => {
    const s = await repository({ script: [{ text: 'See [this](https://docs.example.com).' }] })
    const t = openTerminal({ ...s, command: (...args) => ['strace', ...STRACE, ...s.command(...args)] })
    await t.say('go')
    await t.see('See this')
    await t.idle()
    await t.say('/status')
    await t.see(s.repo.split('/').at(-1)!)
    expect(contacted(s)).toEqual([s.url])
  },
  120_000,
)
