import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { call, scenario } from '../support/scenario'
import { expectRefusal, SKIP_PERMISSIONS } from './helpers'

const ALL = [
  'Agent',
  'Bash',
  'CallTool',
  'Edit',
  'Glob',
  'Grep',
  'Read',
  'Recall',
  'Skill',
  'TaskStop',
  'TodoWrite',
  'ToolSearch',
  'Write',
]
const BARE = ['Bash', 'Edit', 'Read']
const without = (...names: string[]) => ALL.filter((name) => !names.includes(name))

const files = { 'CLAUDE.md': 'Use tabs.', 'windows.txt': '\uFEFFBe brief.\r\nBe kind.', 'binary.dat': '\0\x01\0\0' }

async function firstRequest(args: string[], env = {}) {
  const s = await scenario({ files, script: [{ text: 'ok' }] })
  const { code, stderr } = await s.run(['-p', 'go', ...args], { env })
  expect(code).toBe(0)
  return { ...s.requests[0], stderr }
}

test.each([
  [['--system-prompt', 'Be brief.'], /^Be brief\.$/],
  [['--system-prompt', ''], /^$/],
  [['--append-system-prompt', 'Be brief.'], /^You are Latigo.*\n\nBe brief\.$/s],
  [['--system-prompt', 'One.', '--append-system-prompt', 'Two.'], /^One\.\n\nTwo\.$/],
  [['--system-prompt-file', 'windows.txt'], /^Be brief\.\nBe kind\.$/],
  [['--append-system-prompt-file', 'windows.txt'], /^You are Latigo.*\n\nBe brief\.\nBe kind\.$/s],
])('%j shapes the system prompt, and CLAUDE.md still loads', async (args, system) => {
  const request = await firstRequest(args)
  expect(request.system).toMatch(system)
  expect(request.userText).toContain('Use tabs.')
})

test.each([
  ['gone.txt', /gone\.txt: there is no such file/],
  ['.', 'it is a folder'],
  ['binary.dat', 'not text'],
  ['huge.txt', 'limit is 1 MB'],
])('the prompt file %s is refused', async (file, cause) => {
  const s = await scenario({ files: { ...files, 'huge.txt': 'x'.repeat(1_000_001) } })
  expectRefusal(await s.run(['-p', 'go', '--system-prompt-file', file]), cause)
})

test.each([
  [[], ALL],
  [['--tools', 'default'], ALL],
  [['--tools', ''], []],
  [['--tools='], []],
  [
    ['--tools', 'Read,Grep', 'Bash'],
    ['Bash', 'Grep', 'Read'],
  ],
  [['--allowedTools', 'Read'], ALL],
  [['--disallowedTools', 'Write, Edit', '--disallowed-tools', 'Bash(*)'], without('Bash', 'Edit', 'Write')],
  [['--bare'], BARE],
])('%j offers %j', async (args, toolNames) => {
  expect(await firstRequest(args)).toMatchObject({ toolNames, stderr: '' })
})

test.each(['CLAUDE_CODE_SIMPLE', 'LATIGO_SIMPLE'])('%s leaves three tools and no CLAUDE.md', async (name) => {
  const request = await firstRequest([], { [name]: '1' })
  expect(request.toolNames).toEqual(BARE)
  expect(request.userText).not.toContain('Use tabs.')
})

test('a tool that Latigo lacks can be named, with a note', async () => {
  const request = await firstRequest(['--disallowedTools', 'WebFetch', 'mcp__*', '--tools', 'Read,Reed'])
  expect(request.toolNames).toEqual(['Read'])
  expect(request.stderr).toMatch(/^latigo: --tools: "Reed" has no effect.*\n$/)
})

test.each([
  ['Bash(rm *)', ALL],
  ['*', []],
  ['Todo*', without('TodoWrite')],
  ['bash', without('Bash')],
])('--disallowedTools %s leaves %j', async (rule, toolNames) => {
  expect((await firstRequest(['--disallowedTools', rule])).toolNames).toEqual(toolNames)
})

test('a disallowed tool does not run, whatever else allows it', async () => {
  const s = await scenario({ script: [{ calls: [call('Bash', { command: 'touch ran' })] }, { text: 'ok' }] })
  await s.run(['-p', 'go', '--disallowedTools', 'Bash', '--allowedTools', 'Bash', SKIP_PERMISSIONS])
  expect(s.requests[1]?.results).toMatchObject([{ isError: true }])
  expect(existsSync(s.path('ran'))).toBe(false)
})
