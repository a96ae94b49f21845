import { expect, test } from 'bun:test'
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { latch } from '../agents/helpers'
import { startProcess } from '../support/process'
import { alive, call, until } from '../support/scenario'
import { openTerminal } from '../support/terminal'
import { pendingTimers } from '../support/timers'
import { approve } from '../terminal/helpers'
import { TOUCH, world } from './helpers'

const recordOf = (home: string, id: string) => join(home, '.latigo/background', id, 'run.json')
const readJson = (file: string) => JSON.parse(readFileSync(file, 'utf8'))

test('a run takes piped input, finishes alone, and leaves a log but no process and no key', async () => {
  const { s, latigo, reach, runs, isQuiet } = await world({ script: [TOUCH, { text: 'All made.' }] })
  const key = s.env.ANTHROPIC_API_KEY as string
  const { code, stdout } = await s.run(['--bg', `만들어 ${key}`, '--allowedTools', 'Bash'], { stdin: 'piped words' })
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^[0-9a-f]{8}\n$/)])
  const id = stdout.trim()
  expect(await reach(id, 'done')).toMatchObject({ cwd: s.repo, pid: null, prompt: expect.stringContaining('만들어') })
  await isQuiet()
  expect(s.requests[0].userText).toContain('piped words')
  expect(existsSync(s.path('made'))).toBe(true)
  expect((await latigo('logs', id.slice(0, 4))).stdout).toMatch(/만들어.*touch made.*All made\..*-- done\n$/s)
  expect((await latigo('agents')).stdout).toMatch(new RegExp(`^${id}  done .*만들어`))
  const files = readdirSync(s.home, { recursive: true, encoding: 'utf8' }).map((name) => join(s.home, name))
  expect(files.filter((file) => statSync(file).isFile() && readFileSync(file).includes(key))).toEqual([])

  expect((await latigo('rm', id)).code).toBe(0)
  expect(await runs()).toEqual([])
  expect((await latigo('sessions', 'list')).stdout).toContain('만들어')
})

test('it goes on after its terminal closes, and logs -f follows it to its end', async () => {
  const [mayGoOn, goOn] = latch()
  const { s, reach, runs } = await world({ script: [() => mayGoOn.then(() => ({ text: 'Still here.' }))] })
  const t = openTerminal(s, ['--bg', 'go'], { shell: true })
  await t.see('Running in the background')
  t.hangUp()
  await t.exited
  const [{ id }] = await runs()
  await reach(id, 'working')
  const logs = s.start(['logs', id, '-f'], { model: false })
  await until(() => logs.output.stdout.includes('▌ go'))
  goOn()
  const { code, stdout } = await logs.done
  expect(code).toBe(0)
  expect(stdout).toMatch(/^\n▌ go\n\nStill here\.\n.*-- done\n$/s)
})

test('the launching command reports a failure to start, and nothing is left', async () => {
  const { s, isQuiet } = await world()
  for (const [args, message, env] of [
    [['go', '--nope'], 'unknown option'],
    [[], 'There is no prompt'],
    [['go', '--resume', 'missing'], 'missing'],
    [['go'], 'ANTHROPIC_API_KEY', { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined }],
    [['go', '--output-format', 'json'], '--bg does not go with --output-format'],
    [['go', '--json-schema', '{}'], '--bg does not go with --json-schema'],
  ] as const) {
    const run = await s.run(['--bg', ...args], { env: env ?? {} })
    expect(run).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) })
  }
  await isQuiet()
  expect(readdirSync(join(s.home, '.latigo/background'))).toEqual([])
})

test("a run can be named, and Claude Code's other spellings work", async () => {
  const { s, latigo, reach } = await world({ script: [TOUCH] })
  const id = (await s.run(['--background', 'go', '--name', 'night shift'])).stdout.trim()
  expect((await reach(id, 'waiting')).name).toBe('night shift')
  expect((await latigo('agents', '--all')).stdout).toContain('[night shift] go')
  expect((await latigo('logs', 'night')).stderr).toContain('There is no background session')
  expect((await latigo('kill', 'night shift')).stdout).toBe(`Stopped ${id}.\n`)
})

test('a run that meets a limit has failed, and says why', async () => {
  const { launch, reach } = await world({ script: [TOUCH] })
  const id = await launch('go', '--max-turns', '1', '--allowedTools', 'Bash')
  expect((await reach(id, 'failed')).error).toMatch(/\b1\b/)
})

test('--verify decides how a run ends, and --debug-file logs it', async () => {
  const { s, launch, reach } = await world({ script: [{ text: 'All is well.', repeat: true }] })
  const id = await launch('go', '--verify', 'test -e mended', '--debug-file', 'debug.log')
  expect((await reach(id, 'failed')).error).toContain('test -e mended')
  expect(s.read('debug.log')).toContain('[api]')
})

test('a waiting run says for what, and holds no timer, even with a status line', async () => {
  const { s, latigo, launch, reach, attach } = await world({ script: [TOUCH] })
  const settings = { statusLine: { command: 'echo my status', refreshInterval: 1000 } }
  const id = await launch('go', '--settings', JSON.stringify(settings))
  const { pid, waiting_for } = await reach(id, 'waiting')
  expect(waiting_for).toBe('approval of Bash: touch made')
  await until(async () => (await pendingTimers(pid, s.home)) === 0)
  const t = attach(id)
  await t.see('Run this command?')
  await until(async () => (await pendingTimers(pid, s.home)) > 0)
  await t.press('ctrl+z')
  await t.exited
  await until(async () => (await pendingTimers(pid, s.home)) === 0)
  expect(await latigo('rm', id)).toMatchObject({ code: 1, stderr: expect.stringContaining(`latigo stop ${id}`) })
})

test("stop ends the run, its child and its child's command", async () => {
  const { s, latigo, launch, runs, isQuiet } = await world({
    script: [
      { calls: [call('Agent', { description: 'nap', prompt: '[nap]', subagent_type: 'general-purpose' })] },
      { text: 'ok', optional: true },
    ],
    threads: { '[nap]': [{ calls: [call('Bash', { command: 'echo $$ > pid; sleep 600' })] }] },
  })
  const id = await launch('go', '--dangerously-skip-permissions')
  const pid = await until(() => existsSync(s.path('pid')) && Number(s.read('pid')))
  expect(alive(pid)).toBe(true)
  expect((await latigo('stop', id)).stdout).toBe(`Stopped ${id}.\n`)
  expect(await runs()).toMatchObject([{ state: 'stopped' }])
  await isQuiet()
})

test('a killed run has died, and stop spares a process that has its number', async () => {
  const { s, latigo, launch, reach } = await world({ script: [TOUCH] })
  const id = await launch('go')
  process.kill((await reach(id, 'waiting')).pid, 'SIGKILL')
  await reach(id, 'died')
  const bystander = startProcess('sleep', ['600'], { cwd: s.repo, env: s.env })
  const file = recordOf(s.home, id)
  writeFileSync(file, JSON.stringify({ ...readJson(file), pid: bystander.pid }))
  expect((await latigo('stop', id)).stdout).toContain('had ended already')
  expect(alive(bystander.pid)).toBe(true)
})

test('a record that is damaged or newer is named, and can be removed', async () => {
  const { s, latigo } = await world()
  for (const [id, text] of Object.entries({ aa11: '{"vers', aa22: '{"version":2}' })) {
    mkdirSync(dirname(recordOf(s.home, id)), { recursive: true })
    writeFileSync(recordOf(s.home, id), text)
  }
  const { code, stderr } = await latigo('agents')
  expect(code).toBe(0)
  expect(stderr).toContain('aa11/run.json is damaged')
  expect(stderr).toContain('aa22/run.json has format version 2')
  expect((await latigo('logs', 'aa')).stderr).toContain('Give more of the id')
  expect((await latigo('rm', 'aa1')).code).toBe(0)
  expect((await latigo('stop', 'aa1')).stderr).toContain('There is no background session "aa1"')
})

test('with a long home the socket is elsewhere, private, and removed at the end', async () => {
  const { s, launch, reach, attach, isQuiet } = await world({ script: [TOUCH, { text: 'All made.' }] })
  s.env.LATIGO_HOME = join(s.home, '긴 이름'.repeat(12))
  const id = await launch('go')
  await reach(id, 'waiting')
  const folder = dirname(readJson(join(s.env.LATIGO_HOME, 'background', id, 'run.json')).socket)
  expect(statSync(folder).mode & 0o777).toBe(0o700)
  const t = attach(id)
  await approve(t, 'Run this command?')
  await t.see('All made.')
  await t.press('ctrl+z')
  await isQuiet()
  expect(existsSync(folder)).toBe(false)
})
