import { describe, expect } from 'bun:test'
import { existsSync, readdirSync } from 'node:fs'
import { openEditor } from '../acp/editor'
import { bash, jobId, waitFor } from '../shell/helpers'
import { call, scenario, until } from '../support/scenario'
import { configure, outside, processesOf, runSandboxed, sandboxTest } from './helpers'

describe('the shell works as it does outside', () => {
  for (const shell of ['bash', 'zsh'])
    sandboxTest(`cd, aliases, exit codes and long commands (${shell})`, async () => {
      const { s, texts } = await runSandboxed(
        ['cd sub', 'pwd; hi', 'echo oops > /dev/stderr; exit 3', `printf %s ${'x'.repeat(200_000)} | wc -c`],
        {
          files: { 'sub/a': '', [`../home/.${shell}rc`]: "alias hi='echo $SANDBOX_RUNTIME hello'" },
          prepare: (s) => Object.assign(s.env, { SHELL: shell }),
        },
      )
      expect(texts.slice(1)).toEqual([`${s.path('sub')}\n1 hello`, 'Exit code 3\noops', '200000'])
    })

  sandboxTest('a timeout and TaskStop end all that the command started', async () => {
    const left: string[][] = []
    const { texts } = await runSandboxed([
      bash('sleep 61 & sleep 62', { timeout: 1000 }),
      bash('sleep 63', { run_in_background: true }),
      async (request, s) => {
        await until(() => processesOf(s).includes('sleep 63'))
        return call('TaskStop', { task_id: jobId(request.results[0]?.text) })
      },
      async (_, s) => {
        await until(() => !processesOf(s).some((line) => line.startsWith('sleep 6')))
        left.push(readdirSync(s.repo))
        return 'echo next'
      },
    ])
    expect(texts[0]).toContain('timed out')
    expect(texts[2]).toStartWith('Stopped job')
    expect(left).toEqual([[]])
  })

  sandboxTest('what a command leaves running goes on, still confined', async () => {
    const { s, texts } = await runSandboxed([
      `{ ${waitFor('go')}; touch ../escaped; touch finished; } & echo started`,
      `touch go; ${waitFor('finished')}`,
    ])
    expect(texts[0]).toStartWith('started\n[What it left running goes on as background job')
    expect([existsSync(s.path('finished')), existsSync(s.path('../escaped'))]).toEqual([true, false])
  })

  sandboxTest('the sandbox starts again after the temporary folder is emptied', async () => {
    const { texts } = await runSandboxed([outside('rm -r ../tmp/latigo-*'), 'echo $SANDBOX_RUNTIME'], {
      args: ['--allowedTools', 'Bash'],
    })
    expect(texts).toEqual(['(no output)', '1'])
  })

  for (const signal of ['SIGKILL', 'SIGINT'] as const)
    sandboxTest(`no process, bridge, placeholder or temporary file outlives ${signal}`, async () => {
      const calls = [bash('setsid sleep 61 & sleep 62')]
      const s = await scenario({ script: [{ calls }, { text: 'done', optional: true }] })
      configure(s)
      const latigo = s.start(['-p', 'go'])
      await until(() => processesOf(s).includes('sleep 61'), 30_000)
      expect(processesOf(s).join('\n')).toContain('socat UNIX-LISTEN')
      expect(readdirSync(s.repo)).toContain('.latigo')

      process.kill(latigo.pid, signal)
      await latigo.done
      await until(() => processesOf(s).length === 0 && readdirSync(s.env.TMPDIR as string).length === 0)
      expect(readdirSync(s.repo)).toEqual([])
    })
})

sandboxTest('a session that fails to open leaves no sandbox running', async () => {
  const s = await scenario()
  configure(s)
  const editor = await openEditor(s, { env: { LATIGO_TASK_LIST_ID: 'two words' } })
  const before = processesOf(s)
  await expect(editor.open()).rejects.toThrow('must be one word')
  await until(() => processesOf(s).every((line) => before.includes(line)))
})

describe('permission', () => {
  sandboxTest('is needed without autoAllowBashIfSandboxed', async () => {
    const { s, texts } = await runSandboxed(['touch a'], { sandbox: { autoAllowBashIfSandboxed: false } })
    expect(texts[0]).toStartWith('Permission denied')
    expect(readdirSync(s.repo)).toEqual([])
  })

  sandboxTest('is needed to leave the sandbox, and deny rules bind inside it', async () => {
    const { s, texts } = await runSandboxed([outside('touch a'), 'mkdir b', outside('./escape')], {
      files: { escape: 'touch ../escaped' },
      prepare: (s) => void Bun.spawnSync(['chmod', '+x', s.path('escape')]),
      permissions: { deny: ['Bash(mkdir *)'], allow: ['Bash(./escape)'] },
    })
    expect(texts.map((text) => text.startsWith('Permission denied'))).toEqual([true, true, false])
    expect(existsSync(s.path('../escaped'))).toBe(true)
  })

  sandboxTest('cannot be had when allowUnsandboxedCommands is false', async () => {
    const { texts } = await runSandboxed([outside('echo $SANDBOX_RUNTIME')], {
      sandbox: { allowUnsandboxedCommands: false },
    })
    expect(texts[0]).toBe(
      '1\n[dangerouslyDisableSandbox was ignored, because sandbox.allowUnsandboxedCommands is false]',
    )
  })

  sandboxTest('is needed for an excluded command, which leaves only if every part is excluded', async () => {
    const { s, texts } = await runSandboxed(['bash a.sh out', 'bash a.sh chained; true', 'mkdir b'], {
      files: { 'a.sh': 'touch ../$1' },
      sandbox: { excludedCommands: ['bash a.sh *', 'mkdir'] },
      permissions: { allow: ['Bash(bash a.sh *)'] },
    })
    expect([existsSync(s.path('../out')), existsSync(s.path('../chained'))]).toEqual([true, false])
    expect(texts[1]).toContain('The sandbox refused')
    expect(texts[2]).toStartWith('Permission denied')
  })
})
