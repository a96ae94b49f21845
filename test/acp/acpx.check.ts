// The real acpx client against Latigo. `scripts/acpx` installs it and runs this.
import { afterAll, expect, test } from 'bun:test'
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startProcess } from '../support/process'
import { alive, call, MODELS, type Scenario, scenario, until } from '../support/scenario'
import { violations } from './schema'

const MODULES = join(process.env.LATIGO_TEST_ACPX ?? '', 'node_modules')
const WRITE = { calls: [call('Write', { file_path: 'new.txt', content: 'made' })] }
const JSON_FORMAT = ['--format', 'json', '--json-strict']

const validated: number[] = []
afterAll(() =>
  console.log(
    `Validated ${validated.reduce((sum, each) => sum + each, 0)} of Latigo's messages, in ${validated.length} transcripts.`,
  ),
)

/** Each agent process leaves both sides of its conversation in a file named for it. */
function client(s: Scenario) {
  const wire = s.path('../wire')
  mkdirSync(wire)
  const agent = s.command(['acp', '--model', MODELS.anthropic]).map((word) => `'${word}'`)
  s.write('../agent', `exec ${agent.join(' ')} < <(tee '${wire}'/$$.in) > >(tee '${wire}'/$$.out)\n`)
  const pids = () => readdirSync(wire).flatMap((name) => (name.endsWith('.out') ? Number.parseInt(name, 10) : []))
  const linesOf = (name: string) =>
    readFileSync(join(wire, name), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
  const common = ['--agent', `bash ${s.path('../agent')}`, '--cwd', s.repo, '--ttl', '2']
  const env = { ...s.env, PATH: `${join(MODULES, '.bin')}:${s.env.PATH}` }
  const gone = () => until(() => !pids().some(alive))

  return {
    gone,
    run: (...args: string[]) =>
      startProcess(join(MODULES, '.bin/acpx'), [...common, ...args], { cwd: s.repo, env }).done,
    /** Validates every transcript, and returns all their messages. */
    async messages(): Promise<any[]> {
      await gone()
      expect(pids().length).toBeGreaterThan(0)
      return pids().flatMap((pid) => {
        const [sent, received] = [linesOf(`${pid}.out`), linesOf(`${pid}.in`)]
        expect(violations(sent, received)).toEqual([])
        validated.push(sent.length)
        return [...sent, ...received]
      })
    },
  }
}

test.each([[[]], [['--no-fs', '--no-terminal']]])('exec with --approve-all %p', async (flags) => {
  const calls = [
    call('Read', { file_path: 'a.txt' }),
    call('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' }),
    call('Bash', { command: 'touch made' }),
    call('TodoWrite', { todos: [{ content: 'Finish', status: 'pending' }] }),
  ]
  const s = await scenario({ files: { 'a.txt': 'old\n' }, script: [{ thinking: 'Hm.', calls }, { text: 'Done.' }] })
  const acpx = client(s)
  const run = await acpx.run(...flags, '--approve-all', ...JSON_FORMAT, 'exec', 'hi')
  expect([run.code, run.stderr]).toEqual([0, ''])
  expect(run.frames.some(({ result }) => result?.stopReason === 'end_turn')).toBe(true)
  expect([s.read('a.txt'), existsSync(s.path('made'))]).toEqual(['new\n', true])
  expect((await acpx.messages()).some(({ method }) => method === 'fs/read_text_file')).toBe(flags.length === 0)
})

test('--deny-all', async () => {
  const s = await scenario({ script: [WRITE, { text: 'Denied.' }] })
  const acpx = client(s)
  expect((await acpx.run('--deny-all', '--format', 'quiet', 'exec', 'hi')).code).toBe(5)
  expect((await acpx.messages()).some(({ result }) => result?.outcome?.optionId === 'reject')).toBe(true)
  expect(existsSync(s.path('new.txt'))).toBe(false)
})

test('--non-interactive-permissions fail', async () => {
  const s = await scenario({ script: [WRITE] })
  const acpx = client(s)
  expect((await acpx.run('--non-interactive-permissions', 'fail', '--format', 'quiet', 'exec', 'hi')).code).toBe(5)
  expect((await acpx.messages()).some(({ result }) => result?.outcome?.outcome === 'cancelled')).toBe(true)
  expect(existsSync(s.path('new.txt'))).toBe(false)
})

test('--mcp-config', async () => {
  const s = await scenario({ script: [{ calls: [call('mcp__toy__echo', { word: 'hi' })] }, { text: 'Done.' }] })
  const toy = { name: 'toy', command: process.execPath, args: [join(import.meta.dir, '../mcp/toy-stdio.ts')] }
  s.write('../mcp.json', JSON.stringify({ mcpServers: [toy] }))
  const acpx = client(s)
  const run = await acpx.run('--mcp-config', s.path('../mcp.json'), '--approve-all', ...JSON_FORMAT, 'exec', 'hi')
  expect(run.code).toBe(0)
  expect(s.requests[1].results[0].text).toContain('echo got {"word":"hi"}')
  await acpx.messages()
})

test('a session is resumed by a new process, cancelled and closed', async () => {
  const s = await scenario({ script: [{ text: 'First.' }, { text: 'Second.' }, { text: ['Slow', 'ly'], stall: true }] })
  const acpx = client(s)
  async function succeed(...args: string[]) {
    const { code, stdout, stderr } = await acpx.run(...args)
    expect(code, stdout + stderr).toBe(0)
    return stdout
  }
  await succeed('sessions', 'new')
  expect(await succeed('--approve-all', 'prompt', 'one')).toContain('First.')
  await acpx.gone()
  // A command fails if it meets acpx's background process on its way out, so this one stays until it is closed.
  expect(await succeed('--ttl', '100', '--approve-all', 'prompt', 'two')).toContain('Second.')
  expect(s.requests[1].text).toContain('First.')
  await succeed('--ttl', '100', 'prompt', '--no-wait', 'slow')
  await until(() => s.requests.length === 3)
  await succeed('cancel')
  await until(() => s.logEntries().some(({ outcome }) => outcome?.reason === 'interrupted'))
  await succeed('sessions', 'close')
  const messages = await acpx.messages()
  expect(messages.some(({ method }) => method === 'session/resume')).toBe(true)
  expect(messages.some(({ result }) => result?.stopReason === 'cancelled')).toBe(true)
}, 120_000)
