import { describe, expect, test } from 'bun:test'
import { existsSync, rmSync } from 'node:fs'
import { call, runCalls } from '../support/scenario'
import { bash, GO, inEachShell, runSteps } from './helpers'

const files = { 'a.txt': 'at the start\n', 'sub/a.txt': 'in sub\n' }

describe('the working directory', () => {
  inEachShell('carries over however the command ends', async (shell) => {
    const endings = ['true', 'exit 0', 'exit 3', 'set -e; false', `trap 'echo bye' EXIT`, 'set -x']
    const { s, texts } = await runSteps(
      endings.flatMap((ending) => [`mkdir d; cd d; ${ending}`, 'pwd']),
      { env: { SHELL: shell } },
    )
    const folders = endings.map((_, index) => s.path('d/'.repeat(index + 1)))
    expect(texts.filter((_, index) => index % 2 === 1)).toEqual(folders)
    expect(texts[0]).toBe(`[The working directory is now ${folders[0]}]`)
  })

  inEachShell('is not moved by a subshell or a background job', async (shell) => {
    const { s, texts } = await runSteps(
      ['(cd sub; exit 0); echo $(cd sub; exit 0); exec true', bash('cd sub', { run_in_background: true }), 'pwd'],
      { files, env: { SHELL: shell } },
    )
    expect(texts[2]).toBe(s.repo)
  })

  inEachShell('can have any name', async (shell) => {
    const name = `it's "한글" $x\nend `
    const { texts } = await runSteps(['cd it*', 'cat a.txt'], {
      files: { [`${name}/a.txt`]: 'found' },
      env: { SHELL: shell },
    })
    expect(texts[1]).toBe('found')
  })

  test('is where the file tools start from, in the same reply too', async () => {
    const { s, results } = await runCalls(
      [bash('cd sub'), call('Read', { file_path: 'a.txt' }), call('Write', { file_path: 'b.txt', content: 'new' })],
      { files },
    )
    expect(results[1]?.text).toContain('in sub')
    expect(s.read('sub/b.txt')).toBe('new')
  })

  test('carries over to a continued session', async () => {
    const { s } = await runSteps(['cd sub'], { files })
    s.script([{ calls: [bash('pwd')] }, { text: 'done' }])
    await s.run([...GO, '--continue'])
    expect(s.requests.at(-1)?.results[0]?.text).toBe(s.path('sub'))
  })

  test("has no `cd -` to where the user's terminal once was", async () => {
    const { s, texts } = await runSteps(['cd - >/dev/null 2>&1', 'pwd'], { env: { OLDPWD: '/' } })
    expect(texts[1]).toBe(s.repo)
  })
})

describe('a working directory that is deleted', () => {
  inEachShell('gives way to the starting one, and the model is told once', async (shell) => {
    const { s, texts } = await runSteps(['cd sub', 'rm -r ../sub', 'mkdir sub; pwd', 'pwd'], {
      files,
      env: { SHELL: shell },
    })
    expect(texts[1]).toContain(`${s.path('sub')} no longer exists, so the working directory is back at ${s.repo}`)
    expect(texts.slice(2)).toEqual([s.repo, s.repo])
  })

  inEachShell('by the command that entered it is never taken up', async (shell) => {
    const { s, texts } = await runSteps(['cd sub; rm -r ../sub', 'pwd'], { files, env: { SHELL: shell } })
    expect(texts).toEqual(['(no output)', s.repo])
  })

  test('between runs keeps a command meant for it from running elsewhere', async () => {
    const { s } = await runSteps(['cd sub'], { files })
    rmSync(s.path('sub'), { recursive: true })
    const calls = [bash('touch misplaced'), bash('touch ./misplaced')]
    s.script([{ calls }, { calls: [bash('pwd')] }, { text: 'done' }])
    await s.run([...GO, '--continue'])
    const [refused, next] = s.requests.slice(-2).map((request) => request.results)
    expect(refused).toMatchObject([
      { isError: true, text: expect.stringContaining(`back at ${s.repo}`) },
      { isError: true, text: expect.stringContaining('Not run') },
    ])
    expect(existsSync(s.path('misplaced'))).toBe(false)
    expect(next?.[0]?.text).toBe(s.repo)
  })

  test('is named as the cause when it was the starting one', async () => {
    const { s, results } = await runSteps(['rmdir "$PWD"', 'true'])
    expect(results[1]).toMatchObject({ isError: true, text: expect.stringContaining(`${s.repo} no longer exists`) })
  })
})
