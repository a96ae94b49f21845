// A flag's file that is a pipe, which can be read only once.
import { expect, test } from 'bun:test'
import { startProcess } from '../support/process'
import { MODELS, type Scenario, scenario } from '../support/scenario'

const NO_BASH = `echo '{"permissions":{"deny":["Bash"]}}'`

/** `latigo` in the script is the executable. */
const shell = (s: Scenario, script: string, stdin?: string) =>
  startProcess(
    'bash',
    ['--norc', '-c', `latigo() { "$0" "$@" --model ${MODELS.anthropic}; }; ${script}`, s.command([])[0]],
    {
      cwd: s.repo,
      env: s.env,
      stdin,
    },
  )

test("it holds for each of an editor's sessions", async () => {
  const s = await scenario({ threads: { '[1]': [{ text: 'ok' }], '[2]': [{ text: 'ok' }] } })
  const agent = shell(s, `latigo acp --settings <(${NO_BASH}) --append-system-prompt-file <(echo Be terse)`, 'open')
  async function request(id: string, method: string, params: object) {
    agent.write({ jsonrpc: '2.0', id, method, params })
    return (await agent.frame((frame) => frame.id === id)).result
  }
  await request('hello', 'initialize', { protocolVersion: 1 })
  for (const text of ['[1]', '[2]']) {
    const { sessionId } = await request(`new${text}`, 'session/new', { cwd: s.repo, mcpServers: [] })
    await request(text, 'session/prompt', { sessionId, prompt: [{ type: 'text', text }] })
    expect(s.of(text)[0].toolNames).not.toContain('Bash')
    expect(s.of(text)[0].system).toContain('Be terse')
  }
})

test('settings on standard input apply, and are no part of the prompt', async () => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  await shell(s, `${NO_BASH} | latigo -p go --settings /dev/stdin`).done
  expect(s.requests[0].toolNames).not.toContain('Bash')
  expect(s.requests[0].text).not.toContain('"deny"')
})

test.each([
  ['latigo -p go --settings <(false)', 'must be JSON that starts with {'],
  [`latigo --bg go --settings <(${NO_BASH})`, 'does not inherit it, so use a file'],
])('%s is refused', async (script, cause) => {
  const { code, stderr } = await shell(await scenario(), script).done
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)])
})
