import { expect, test } from 'bun:test'
import { call, runCalls } from '../../support/scenario'

test("an ordinary session keeps the board's credentials from commands, hooks and servers, and masks them", async () => {
  const [password, other] = ['a-long%2Fpassword-1234', 'another-password-5678']
  const url = `postgres://me:${password}@127.0.0.1:1/board`
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'env > hook.txt' }] }] }
  const server = { command: 'sh', args: ['-c', 'env > server.txt'], env: { COPY: '${LATIGO_DATABASE_URL:-none}' } }
  const { s, results } = await runCalls([call('Bash', { command: 'env > shell.txt; cat notes.txt' })], {
    files: { 'notes.txt': `${url} a-long/password-1234 ${other}` },
    env: { LATIGO_DATABASE_URL: url, PGPASSWORD: other, PGHOST: 'the-board-host' },
    args: [
      ...['--settings', JSON.stringify({ hooks, passKeyVariables: ['LATIGO_DATABASE_URL'] })],
      ...['--mcp-config', JSON.stringify({ mcpServers: { server } })],
    ],
  })
  for (const file of ['shell.txt', 'hook.txt', 'server.txt']) {
    expect(s.read(file)).toContain('PATH=')
    expect(s.read(file)).not.toMatch(/password-|the-board-host/)
  }
  expect(results[0].text).toContain('postgres://me:[masked key: LATIGO_DATABASE_URL]@')
  expect(results[0].text).not.toContain('password-')
})
