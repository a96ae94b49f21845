// Drives Latigo through the unmodified TypeScript Agent SDK, and prints what it saw as JSON.
import { existsSync, readFileSync } from 'node:fs'
import { PassThrough } from 'node:stream'
import { createSdkMcpServer, query, tool } from '@anthropic-ai/claude-agent-sdk'
import { z } from 'zod'

const [executable, model, external] = process.argv.slice(2)
const seen = { asked: [], hooked: [], results: [] }
const notes = () => (existsSync('notes.txt') ? readFileSync('notes.txt', 'utf8') : null)

function open(options) {
  const prompts = new PassThrough({ objectMode: true })
  const add = tool('add', 'Adds two numbers', { a: z.number(), b: z.number() }, async ({ a, b }) => ({
    content: [{ type: 'text', text: `sum ${a + b}` }],
  }))
  async function guard({ tool_input: { command } }, toolUseId) {
    seen.hooked.push({ command, hasId: !!toolUseId })
    if (command.includes('crash')) throw new Error('the guard crashed')
    const specific = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: 'not that' }
    return command.includes('forbidden') ? { hookSpecificOutput: specific } : {}
  }
  const session = query({
    prompt: prompts,
    options: {
      pathToClaudeCodeExecutable: executable,
      model,
      enableFileCheckpointing: true,
      settings: { permissions: { deny: ['WebFetch'] } },
      sandbox: { enabled: false },
      stderr: (text) => process.stderr.write(text),
      mcpServers: {
        calc: createSdkMcpServer({ name: 'calc', version: '1.0.0', tools: [add] }),
        toy: JSON.parse(external),
      },
      agents: { poet: { description: 'Writes verse', prompt: 'You write verse.' } },
      hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [guard] }] },
      async canUseTool(name, input) {
        seen.asked.push(name)
        if (name !== 'Bash') return { behavior: 'allow', updatedInput: input }
        await session.interrupt()
        return { behavior: 'allow', updatedInput: input }
      },
      ...options,
    },
  })
  async function turn(content) {
    const uuid = crypto.randomUUID()
    prompts.write({ type: 'user', message: { role: 'user', content }, parent_tool_use_id: null, uuid })
    for (;;) {
      const { value } = await session.next()
      if (value.type !== 'result') continue
      seen.results.push([value.subtype, value.result ?? value.terminal_reason])
      return { uuid, sessionId: value.session_id }
    }
  }
  async function close() {
    prompts.end()
    for await (const _ of session);
  }
  return { session, turn, close }
}

const first = open({})
seen.hasCompact = (await first.session.supportedCommands()).some(({ name }) => name === 'compact')
seen.hasPoet = (await first.session.supportedAgents()).some(({ name }) => name === 'poet')
const { uuid, sessionId } = await first.turn('Write the notes, and add 2 and 3')
seen.written = notes()
seen.servers = (await first.session.mcpServerStatus()).map(({ name, status }) => `${name} ${status}`)
seen.hasContext = (await first.session.getContextUsage()).totalTokens > 0
seen.read = (await first.session.readFile('notes.txt')).contents
await first.turn('Try what the hook forbids')
await first.turn('Run something, and be interrupted')
await first.session.setPermissionMode('acceptEdits')
await first.turn('Still there?')
await first.close()

const second = open({ resume: sessionId })
seen.isSameSession = (await second.turn('Back again')).sessionId === sessionId
seen.dry = await second.session.rewindFiles(uuid, { dryRun: true })
seen.afterDry = notes()
seen.canRewind = (await second.session.rewindFiles(uuid)).canRewind
seen.afterRewind = notes()
await second.close()

for await (const message of query({ prompt: 'Once', options: { pathToClaudeCodeExecutable: executable, model } }))
  if (message.type === 'result') seen.results.push([message.subtype, message.result])
console.log(JSON.stringify(seen))
