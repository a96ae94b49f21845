// However a query ends, it says why and leaves no process.
import { describe, expect, test } from 'bun:test'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Options } from 'latigo'
import { startProcess } from '../support/process'
import { alive, call, MODELS, type Scenario, scenario, until } from '../support/scenario'
import { all, ask, project, prompts, RUNTIMES } from './helpers'

/** Has Latigo write down its own process id. */
function recorded(s: Scenario): string {
  const path = join(s.home, 'recorded')
  writeFileSync(path, `#!/bin/sh\necho $$ > "$HOME/pid"\nexec '${s.command([])[0]}' "$@"\n`, { mode: 0o755 })
  return path
}

const pidIn = (s: Scenario, path: string) => until(() => existsSync(s.path(path)) && Number(s.read(path)), 25_000)

/** A query that is in the middle of a long command. */
async function busy(prompt: Parameters<typeof ask>[1] = 'go', options: Options = {}) {
  const s = await scenario({ script: [{ calls: [call('Bash', { command: 'echo $$ > pid; exec sleep 600' })] }] })
  const q = ask(s, prompt, { allowedTools: ['Bash'], pathToLatigoExecutable: recorded(s), ...options })
  await q.next()
  return { q, command: await pidIn(s, 'pid'), latigo: await pidIn(s, '../home/pid') }
}

async function expectGone({ latigo, command }: { latigo: number; command: number }) {
  expect(alive(latigo)).toBe(false)
  await until(() => !alive(command))
}

test('leaving the loop', async () => {
  const input = prompts()
  input.say('go')
  const run = await busy(input.stream)
  for await (const _ of run.q) break
  await expectGone(run)
})

test('close ends a loop that is waiting', async () => {
  const run = await busy()
  const rest = all(run.q)
  await run.q.close()
  await rest
  await expectGone(run)
})

test("an abort throws the signal's reason", async () => {
  const controller = new AbortController()
  const run = await busy('go', { signal: controller.signal })
  const rest = all(run.q)
  controller.abort(new Error('enough'))
  await expect(rest).rejects.toThrow('enough')
  await expectGone(run)
})

test('an input that throws', async () => {
  const due = Promise.withResolvers<void>()
  const run = await busy(
    (async function* () {
      yield 'go'
      await due.promise
      throw new Error('no more')
    })(),
  )
  due.resolve()
  await expect(all(run.q)).rejects.toThrow('no more')
  await expectGone(run)
})

test('a Latigo that is killed', async () => {
  const run = await busy()
  process.kill(run.latigo, 'SIGKILL')
  await expect(all(run.q)).rejects.toThrow('Latigo was ended by SIGKILL.')
  await expectGone(run)
})

describe.each(Object.entries(RUNTIMES))('a host on %s', (_, runtime) => {
  test('that is killed while the model is silent leaves nothing behind', async () => {
    const job = call('Bash', { command: 'echo $$ > pid; exec sleep 600', run_in_background: true })
    const s = await scenario({ script: [{ calls: [job] }, { stall: 'start' }] })
    const options = { model: MODELS.anthropic, allowedTools: ['Bash'], pathToLatigoExecutable: recorded(s) }
    const program = join(project(), 'host.mjs')
    const request = JSON.stringify({ prompt: 'go', options })
    writeFileSync(program, `import { query } from 'latigo'\nfor await (const _ of query(${request}));`)
    const host = startProcess(runtime, [program], { cwd: s.repo, env: s.env })
    const pids = [await pidIn(s, 'pid'), await pidIn(s, '../home/pid')]
    await until(() => s.requests.length === 2)
    expect(pids.map(alive)).toEqual([true, true])
    host.kill('SIGKILL')
    await until(() => !pids.some(alive))
  })
})

test.each<[string, Options, string | RegExp]>([
  ['a bad value', { maxTurns: -1 }, 'whole number above zero'],
  ['a value that looks like a flag', { resume: '--version' }, /session.*--version/is],
  ['a refused flag', { extraArgs: { 'no-such-flag': null } }, 'unknown option'],
  ['a missing folder', { cwd: '/no/such/folder' }, 'The working directory /no/such/folder does not exist.'],
  ['a missing executable', { pathToLatigoExecutable: '/no/such/latigo' }, 'Cannot start /no/such/latigo'],
  ['another program', { pathToLatigoExecutable: 'echo' }, 'not part of the protocol'],
  ['a signal that has aborted', { signal: AbortSignal.abort(new Error('too late')) }, 'too late'],
])('%s throws its cause, ahead of any message', async (_, options, cause) => {
  await expect(ask(await scenario(), 'go', options).next()).rejects.toThrow(cause)
})

test('a missing key throws its cause', async () => {
  const s = await scenario()
  const env = { ...s.env, ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined }
  await expect(ask(s, 'go', { env }).next()).rejects.toThrow('ANTHROPIC_API_KEY')
})

test('wrong options and prompts are refused', async () => {
  const s = await scenario()
  const given = (options: any) => () => ask(s, 'go', options)
  expect(given({ disalowedTools: ['Bash'] })).toThrow('There is no option disalowedTools.')
  expect(given({ disallowedTools: 'Bash' })).toThrow('must be an array')
  expect(given({ trust: 'false' })).toThrow('must be true or false')
  expect(given({ hooks: { PreTooluse: [] } })).toThrow('There is no hook event PreTooluse.')
  expect(given({ hooks: { PreToolUse: [{ matcher: 'Bash(', hooks: [] }] } })).toThrow(SyntaxError)
  await expect(all(ask(s, ' '))).rejects.toThrow('A prompt is empty.')
})

test.each([
  ['verbatimPrompts', 'true'],
  ['canUseTool', true],
  ['hooks', []],
  ['settings', null],
  ['extraArgs', { bare: true }],
])('the option %s is refused as %j', async (name, value) => {
  const s = await scenario()
  expect(() => ask(s, 'go', { [name]: value })).toThrow(`The option ${name}`)
})
