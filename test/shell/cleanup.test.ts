import { describe, expect, test } from 'bun:test'
import { readdirSync } from 'node:fs'
import { alive, needs, scenario, until } from '../support/scenario'
import { bash, death, escapee, GO, pidIn, runSteps, waitFor } from './helpers'

describe('no process or temporary file outlives Latigo', () => {
  const endings = [
    ['a normal end', undefined, 0],
    ['SIGINT', 'SIGINT', 130],
    ['SIGTERM', 'SIGTERM', 143],
    ['SIGHUP', 'SIGHUP', 129],
    ['SIGKILL', 'SIGKILL', null],
  ] as const

  for (const [name, signal, code] of endings)
    needs('perl')(`after ${name}`, async () => {
      const calls = [
        bash(`sh -c 'sleep 60 & echo $! > grandchild; wait'`, { run_in_background: true }),
        bash(`(trap '' TERM; exec env -i sleep 60) & echo $! > unmarked; wait`, { run_in_background: true }),
        bash(escapee('escapee')),
        bash(`echo $$ > foreground; ${waitFor('go')}`),
      ]
      const s = await scenario({ script: [{ calls }, { text: 'done', optional: true }] })
      const temporary = () => readdirSync(s.env.TMPDIR as string)
      const latigo = s.start(GO)
      const pids = await Promise.all(['grandchild', 'unmarked', 'escapee', 'foreground'].map((file) => pidIn(s, file)))
      expect(pids.filter(alive)).toEqual(pids)
      expect(temporary()).not.toEqual([])

      // The whole group, as a terminal or a supervisor would signal it.
      if (signal) process.kill(-latigo.pid, signal)
      else s.write('go', '')
      expect((await latigo.done).code).toBe(code)
      await Promise.all(pids.map(death))
      await until(() => temporary().length === 0)
    })

  needs('pgrep')('since the watchdog is not caught by a pkill -f for common words', async () => {
    const { texts } = await runSteps(['ps -ww -o command= -p "$(pgrep -P $LATIGO_PID -f latigo-watchdog)"'])
    expect(texts[0]).toContain('latigo-watchdog')
    expect(texts[0]).not.toMatch(/sleep|grep|read/)
  })
})

describe('on a terminal', () => {
  async function startOnTerminal(command: string) {
    const s = await scenario({ script: [{ calls: [bash(command)] }, { text: 'done', optional: true }] })
    const executable = process.env.LATIGO_TEST_EXECUTABLE as string
    // The shell proves that there is a controlling terminal to lose.
    const child = Bun.spawn(['sh', '-c', ': </dev/tty && exec "$@"', 'sh', executable, '--model', 'sonnet', ...GO], {
      cwd: s.repo,
      env: s.env,
      terminal: {},
      timeout: 20_000,
      killSignal: 'SIGKILL',
    })
    return { s, child }
  }

  test("a command cannot take the user's keys", async () => {
    const { s, child } = await startOnTerminal('read -r line </dev/tty')
    expect(await child.exited).toBe(0)
    child.terminal?.close()
    expect(s.requests[1]?.results).toMatchObject([{ isError: true, text: expect.stringContaining('/dev/tty') }])
  })

  test('closing it mid-turn saves the session and ends the command', async () => {
    const { s, child } = await startOnTerminal('echo $$ > pid; sleep 60')
    const pid = await pidIn(s, 'pid')
    child.terminal?.close()
    expect(await child.exited).toBe(129)
    await death(pid)
    expect(s.logEntries().slice(-2)).toMatchObject([
      { kind: 'tool_result', isError: true },
      { kind: 'turn_end', outcome: { reason: 'interrupted' } },
    ])
  })
})

describe.if(process.platform === 'linux')('descriptors', () => {
  test('do not pile up over many commands', async () => {
    const commands = ['echo short', 'seq 20000', 'true', 'head -c 5000 /dev/urandom']
    const many = Array.from({ length: 40 }, (_, index) => bash(commands[index % commands.length] as string))
    const s = await scenario()
    const latigo = s.start(GO)
    const counts: number[] = []
    const counting = (step: object) => () => {
      counts.push(readdirSync(`/proc/${latigo.pid}/fd`).length)
      return step
    }
    s.script([{ calls: many.slice(0, 4) }, counting({ calls: many }), counting({ text: 'done' })])
    await latigo.done
    expect(counts).toHaveLength(2)
    // The last command's may still be closing.
    expect(counts[1]).toBeLessThanOrEqual((counts[0] as number) + 3)
  })

  test("of Latigo's are not passed to a command", async () => {
    const { texts } = await runSteps([bash('sleep 60', { run_in_background: true }), 'ls /proc/$$/fd; true'])
    expect(texts[1]).toBe('0\n1\n2')
  })
})
