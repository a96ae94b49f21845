import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { alive, call, scenario, until } from '../support/scenario'
import { type Scenario, SKIP_PERMISSIONS, STREAM_OUTPUT, shell } from './helpers'

/** Far more than a pipe holds, with characters that a chunk's end can split. */
const LARGE = Array.from({ length: 60_000 }, (_, line) => `línea ${line} ✓`).join('\n')

const turnEnded = (s: Scenario) => until(() => s.requests.length > 0 && s.logEntries().at(-1).kind === 'turn_end')

test('output can be redirected to a file, appended to one, and share it with other writers', async () => {
  const s = await scenario({ script: [{ text: 'one' }, { text: 'two' }, { text: 'three' }] })
  await shell(
    s,
    `$LATIGO -p go > out; $LATIGO -p go -c >> out
     { echo before; $LATIGO -p go -c --ide; echo after; } > shared 2>&1`,
  ).done
  expect(s.read('out')).toBe('one\ntwo\n')
  expect(s.read('shared')).toMatch(/^before\nlatigo: .*--ide.*\nthree\nafter\n$/)
})

test('a large answer arrives whole through a pipe that is read only after the turn', async () => {
  const s = await scenario({ script: [{ text: LARGE, usage: { output: 1 } }] })
  const running = shell(s, 'set -o pipefail; $LATIGO -p go | { until [ -e read ]; do sleep 0.02; done; cat; }')
  await turnEnded(s)
  s.write('read', '')
  const run = await running.done
  expect(run.stdout === `${LARGE}\n`).toBe(true)
  expect(run.code).toBe(0)
})

test('a signal ends a run whose reader has stopped reading', async () => {
  const s = await scenario({ script: [{ text: LARGE, usage: { output: 1 } }] })
  const running = shell(s, 'mkfifo pipe; exec 3<> pipe; exec $LATIGO -p go >&3')
  await turnEnded(s)
  running.kill('SIGTERM')
  await until(() => !alive(running.pid))
  expect((await running.done).code).toBe(143)
})

test.if(existsSync('/dev/full'))('an answer that cannot be written is an error, not a success', async () => {
  const s = await scenario({ script: [{ text: 'hi' }] })
  const run = await shell(s, '$LATIGO -p go > /dev/full').done
  expect(run.stderr).toMatch(/^latigo: Cannot write to standard output: .*no space left.*\n$/i)
  expect(run.code).toBe(1)
})

test('a frame can be read while the reply is still streaming', async () => {
  const seen = Promise.withResolvers<void>()
  const s = await scenario({ script: [{ text: ['a', 'b'], pause: { after: 'first_delta', until: seen.promise } }] })
  const running = s.start(['-p', 'go', ...STREAM_OUTPUT, '--include-partial-messages'])
  expect((await running.frame((frame) => frame.event?.delta)).event.delta.text).toBe('a')
  seen.resolve()
  expect((await running.done).frames.at(-1).result).toBe('ab')
})

test('a closed pipe ends the run quietly, and its commands with it', async () => {
  const closed = Promise.withResolvers<void>()
  const job = call('Bash', { command: 'echo $$ > pid; exec sleep 60', run_in_background: true })
  const s = await scenario({
    script: [
      { calls: [job] },
      {
        text: ['a', 'b'],
        calls: [call('Bash', { command: 'sleep 60' })],
        pause: { after: 'first_delta', until: closed.promise },
      },
    ],
  })
  const running = s.start(['-p', 'go', ...STREAM_OUTPUT, '--include-partial-messages', '--allowedTools', 'Bash'])
  await running.frame((frame) => frame.event?.delta?.text === 'a')
  const pid = await until(() => existsSync(s.path('pid')) && Number(s.read('pid')))
  running.child.stdout?.once('close', closed.resolve).destroy()
  expect(await running.done).toMatchObject({ code: 141, stderr: '' })
  await until(() => !alive(pid))
})

test('a closed stderr does not stop the run', async () => {
  const s = await scenario({ script: [{ text: 'hi' }] })
  const running = s.start(['-p', 'go', '--ide', SKIP_PERMISSIONS])
  running.child.stderr?.destroy()
  expect(await running.done).toMatchObject({ code: 0, stdout: 'hi\n' })
})
