// The examples as they are, on each runtime, in a project that depends on the package.
import { describe, expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { startProcess } from '../support/process'
import { call, MODELS, type Scenario, scenario, until } from '../support/scenario'
import { project, RUNTIMES } from './helpers'

describe.each(Object.entries(RUNTIMES))('on %s', (_, runtime) => {
  const start = (s: Scenario, example: string, stdin?: string) =>
    startProcess(runtime, [join(project(), example)], {
      cwd: s.repo,
      env: { ...s.env, ANTHROPIC_MODEL: MODELS.anthropic },
      stdin,
    })

  test('fix.mjs prints the answer and the receipt', async () => {
    const s = await scenario({
      files: { 'state.txt': 'broken', 'package.json': '{"scripts":{"test":"grep -q fixed state.txt"}}' },
      script: [
        { calls: [call('Read', { file_path: 'state.txt' })] },
        { calls: [call('Edit', { file_path: 'state.txt', old_string: 'broken', new_string: 'fixed' })] },
        { calls: [call('Bash', { command: 'npm test --no-update-notifier' })] },
        { text: 'Fixed.' },
      ],
    })
    expect(await start(s, 'fix.mjs').done).toMatchObject({
      code: 0,
      stderr: '',
      stdout: 'Fixed.\nchanged state.txt\nnpm test --no-update-notifier: exit code 0\n',
    })
  })

  test('tool.mjs serves its tool and reads the answer', async () => {
    const s = await scenario({
      script: [
        { calls: ['rope', 'saddle'].map((item) => call('mcp__stock__count', { item })) },
        { calls: [call('StructuredOutput', { soldOut: ['saddle'] })] },
      ],
    })
    expect(await start(s, 'tool.mjs').done).toMatchObject({ code: 0, stderr: '', stdout: 'Sold out: saddle\n' })
    expect(s.requests[0].toolNames).toContain('mcp__stock__count')
    expect(s.requests[0].toolNames).not.toContain('Bash')
    expect(s.requests[1].results.map(({ text }) => text)).toEqual(['12', '0'])
  })

  test('chat.mjs takes turns, and still answers questions once its input has ended', async () => {
    const s = await scenario({
      script: [
        { text: 'Hello.' },
        { calls: ['a.md', 'a.js'].map((file_path) => call('Write', { file_path, content: 'text' })) },
        { text: 'Wrote one.' },
      ],
    })
    const chat = start(s, 'chat.mjs', 'open')
    chat.write('Hi')
    await until(() => chat.output.stdout || chat.output.stderr, 25_000)
    chat.write('Write both')
    chat.end()
    expect(await chat.done).toMatchObject({ code: 0, stderr: '', stdout: 'Hello.\n[Write]\nWrote one.\n' })
    expect([s.read('a.md'), existsSync(s.path('a.js'))]).toEqual(['text', false])
    expect(s.requests[2].results[1].text).toContain('Only Markdown files may change.')
  })
})
