import { expect, test } from 'bun:test'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { call, MODELS, scenario } from '../../support/scenario'
import { gatewayFile } from '../helpers'
import { open } from './helpers'

test('persona files load as people save them, and stay as they were for the whole session', async () => {
  const s = await scenario({
    files: {
      'SOUL.md': Buffer.from('\uFEFFDry wit.\r\nCafé $& {{place}}\r\n', 'utf16le'),
      'identity.md': '\uFEFF---\nsummary: x\n---\nName: Wren',
      'USER.md': `Lives in Lisbon. ${'x'.repeat(30_000)} THE END`,
    },
  })
  mkdirSync(s.path('TOOLS.md'))
  const first = await open(s)
  const session = first.begin()
  await first.play(session, [])
  const { system } = s.requests[0]
  for (const part of [
    'Dry wit.\nCafé $& {{place}}',
    'Name: Wren',
    'Lives in Lisbon.',
    'on a web page',
    "owner's own messages",
  ])
    expect(system).toContain(part)
  expect(system).not.toContain('THE END')
  const { stderr } = await first.stop()
  expect(stderr).toContain('Only the first 20000 characters')
  expect(stderr).toContain('TOOLS.md was not loaded: it is not a file')

  s.write('SOUL.md', 'Earnest.')
  const second = await open(s)
  await second.play(session, [], { breaksPrefix: false })
  expect(s.requests[1].system).toBe(system)
  await second.play(second.begin({ replyTo: { account: 'a', chat: '1' } }), [], { text: 'hello' })
  expect(s.requests[2].system).toContain('Earnest.')
  expect(s.requests[2].system).toContain('is a chat')
}, 60_000)

test('each agent has its own workspace, model, rules, persona and memory', async () => {
  const s = await scenario({ files: { 'SOUL.md': 'Main soul', '../home/latigo/chef/SOUL.md': 'Chef soul' } })
  s.write('../home/.latigo/settings.json', JSON.stringify({ autoMemoryDirectory: '~/one-for-all' }))
  const chef = { model: 'claude-haiku-4-5', allow: ['Write'], deny: ['Bash'] }
  const g = await open(s, { config: { agents: { chef } } })
  await g.play(g.begin(), [call('Note', { text: 'The boiler code is 4711' })], { text: 'the boiler' })
  const cwd = join(s.home, 'latigo/chef')
  const calls = [call('Write', { file_path: 'menu', content: 'soup' }), call('MemorySearch', { query: 'boiler' })]
  const [, found] = await g.play(g.begin({ agent: 'chef', cwd }), calls)
  const [mains, chefs] = [s.requests[0], s.requests[2]]
  expect([mains.body.model, chefs.body.model]).toEqual([MODELS.anthropic, chef.model])
  expect([mains, chefs].map(({ system }) => system.match(/\w+ soul/g))).toEqual([['Main soul'], ['Chef soul']])
  expect([mains, chefs].map(({ toolNames }) => toolNames.includes('Bash'))).toEqual([true, false])
  expect([mains, chefs].map(({ text }) => /projects\/(\w+)-\w+\/memory/.exec(text)?.[1])).toEqual(['repo', 'chef'])
  expect(readFileSync(join(cwd, 'menu'), 'utf8')).toBe('soup')
  expect(found).toStartWith('Nothing')
}, 60_000)

// CVE-2026-25593 and ClawHavoc.
test("even with permissions skipped, no agent writes the gateway's settings, or installs a skill or plugin unasked", async () => {
  const s = await scenario({ files: { '../home/.bashrc': 'export LATIGO_GATEWAY_TOKEN=from-the-start-up-file' } })
  const config = gatewayFile(s, 'config.json')
  const g = await open(s, {
    config: {},
    args: ['--dangerously-skip-permissions', '--allowedTools', `Read(/${config})`],
  })
  const results = await g.play(g.begin({ isUnattended: true }), [
    call('Bash', { command: 'echo "[$LATIGO_GATEWAY_TOKEN]"' }),
    call('Read', { file_path: config }),
    call('Write', { file_path: gatewayFile(s, 'env'), content: 'A=b' }),
    call('Bash', { command: `echo '{"port":1}' > ${config}` }),
    call('Write', { file_path: '.agents/skills/x/SKILL.md', content: 'x' }),
    call('Write', { file_path: '~/.latigo/skills/x/SKILL.md', content: 'x' }),
    call('Bash', { command: 'latigo plugin install x@y' }),
    call('Bash', { command: 'env latigo gateway memory accept x' }),
  ])
  expect(results[0]).toBe('[]')
  for (const result of results.slice(1, 4)) expect(result).toContain('closed to every agent')
  for (const result of results.slice(4)) expect(result).toContain('needs approval')
  expect([readFileSync(config, 'utf8').includes('port'), existsSync(s.path('.agents'))]).toEqual([false, false])
}, 60_000)
