// The manual's examples, run as they are written. Those that download, install or need a server of the reader's are only
// parsed, in commands.test.ts. The recipe for CI has its own test.
import { expect, test } from 'bun:test'
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { configure, startGateway } from '../gateway/helpers'
import { startProcess } from '../support/process'
import { call, needs, type Scenario, scenario, until } from '../support/scenario'
import { blockWith, ROOT } from './pages'

/** Runs a script with `latigo` on the PATH, and returns its output. Each of its commands must succeed. */
async function shell(s: Scenario, script: string) {
  const bin = s.path('../bin')
  if (!existsSync(bin)) {
    mkdirSync(bin)
    symlinkSync(s.command([], false)[0]!, join(bin, 'latigo'))
  }
  const env = { ...s.env, PATH: `${bin}:${s.env.PATH}` }
  const run = await startProcess('bash', ['-eo', 'pipefail', '-c', script], { cwd: s.repo, env }).done
  expect(run).toMatchObject({ code: 0 })
  return run.stdout
}

const example = (s: Scenario, page: string, words: string) => shell(s, blockWith(`docs/${page}.md`, words))

test("the README's project is copied, and worked on", async () => {
  const source = readFileSync(join(ROOT, 'examples/failing-test/auth.mjs'), 'utf8')
  const s = await scenario({ script: [{ calls: [call('Read', { file_path: 'auth.mjs' })] }, { text: 'Read it.' }] })
  symlinkSync(join(ROOT, 'examples'), s.path('examples'))
  const script = blockWith('README.md', 'cp -r examples').replaceAll('/tmp/', '$TMPDIR/')
  expect(await shell(s, script)).toBe('Read it.\n')
  expect(s.requests[1].results[0].text).toContain(source.split('\n')[0])
})

test('the completion scripts are saved where each shell looks', async () => {
  const s = await scenario()
  await example(s, 'cli', 'latigo completions')
  for (const file of [
    '.local/share/bash-completion/completions/latigo',
    '.zfunc/_latigo',
    '.config/fish/completions/latigo.fish',
  ])
    expect(s.read(join(s.home, file))).toContain('sessions')
})

test('a rule is explained', async () => {
  const s = await scenario()
  expect(await example(s, 'ci', 'permissions explain')).toContain('Verdict: allow')

  s.write('.claude/settings.json', '{"permissions": {"deny": ["Bash(git push *)"]}}')
  const [command, ...printed] = blockWith('docs/permissions.md', 'permissions explain').split('\n')
  const output = await shell(s, command!.slice('$ '.length))
  expect(output.trimEnd()).toBe(printed.join('\n').replace('/home/me/app', s.repo))
})

test('a key is stored from a pipe, and a variable is passed on', async () => {
  const s = await scenario()
  await shell(s, `pass() { echo sk-from-the-store; }\n${blockWith('docs/keys.md', 'auth login')}`)
  expect(JSON.parse(s.read('../home/.latigo/auth.json')).keys).toEqual({ openai: 'sk-from-the-store' })
  await example(s, 'keys', 'passKeyVariables')
  expect(await shell(s, 'latigo config get passKeyVariables')).toContain('ANTHROPIC_API_KEY')
})

test('a run in a style is exported and counted', async () => {
  const s = await scenario({ script: [{ text: 'It links twice.' }] })
  expect(await example(s, 'output-styles', 'latigo -p')).toBe('It links twice.\n')
  await example(s, 'finding', 'sessions export')
  expect(s.read('review.html')).toContain('It links twice.')
  expect(await example(s, 'cost', 'latigo usage')).toMatch(/"requests": ?1\b/)
})

test('a check is made binding', async () => {
  const files = { 'package.json': '{"scripts": {"test": "touch checked"}}' }
  const s = await scenario({ files, script: [{ text: 'Upgraded.' }] })
  s.write('../home/.npmrc', 'update-notifier=false')
  await example(s, 'receipt', '--verify')
  expect(existsSync(s.path('checked'))).toBe(true)
})

test('a cron job is added, run and paused', async () => {
  const s = await scenario()
  configure(s, { channels: { telegram: { token: 'never-used', owners: ['12345'] } } })
  await example(s, 'schedules', 'cron add')
  expect(await shell(s, 'latigo cron list')).toMatch(/prs.*paused/)
})

test('two tasks on the board are done', async () => {
  const files = { 'package.json': '{"scripts": {"test": "true"}}' }
  const threads = { 'Use the parser': [{ text: 'Used.' }], 'Parse the config': [{ text: 'Parsed.' }] }
  const s = await scenario({ files, threads })
  s.write('../home/.npmrc', 'update-notifier=false')
  await shell(s, 'git init -q && git add . && git -c user.name=T -c user.email=t@example.com commit -qm Begin')
  expect(await example(s, 'board', 'latigo worker')).toContain('Parsed.')
  const tasks = JSON.parse(await shell(s, 'latigo board list --json'))
  expect(tasks.map(({ state }) => state)).toEqual(['done', 'done'])
}, 90_000)

needs('jq')('the API takes a message', async () => {
  const s = await scenario({ script: [{ text: 'They pass.' }] })
  const { port, resultOf } = await startGateway(s)
  const script = blockWith('docs/gateway-api.md', 'token create').replace('7373', port)
  expect(JSON.stringify(await resultOf(JSON.parse(await shell(s, script))))).toContain('They pass.')
})

test('the new channel carries a message in, and its reply out', async () => {
  const s = await scenario({ script: [{ text: 'A plugin.' }] })
  const block = (words: string) => blockWith('docs/extending.md', words)
  s.write('spool/.claude-plugin/plugin.json', block('chatAdapters'))
  s.write('spool/adapter.mjs', block('function adapter'))
  const config = block('"channels"').replace('/home/me', s.home)
  await startGateway(s, { config, args: block('latigo gateway').split(' ').slice(2) })
  const out = join(s.home, '.latigo/gateway/spool/out')
  await until(() => existsSync(out))
  await shell(s, block('mv first'))
  await until(() => readdirSync(out).some((name) => s.read(join(out, name)) === 'A plugin.'), 25_000)
  expect(JSON.stringify(s.requests[0])).toContain('What is in this folder?')
})
