import { expect, test } from 'bun:test'
import { ALLOW, bash, DONE, made, oneByOne, told, userFrame } from '../approvals/host'
import { stdio } from '../mcp/helpers'
import { call, protocols, scenario, until } from '../support/scenario'
import { host, STREAMS } from './host'

const skill = (name: string) => `---\ndescription: about ${name}\n---\nDo it.`
const guard = (fields = {}) => ({ PreToolUse: [{ matcher: 'Bash', hookCallbackIds: ['guard'], ...fields }] })

test('its fields shape the session, and the reply describes it', async () => {
  const s = await scenario({
    files: {
      'kit/.claude-plugin/plugin.json': '{"name":"kit"}',
      'kit/skills/wanted/SKILL.md': skill('wanted'),
      'kit/skills/unwanted/SKILL.md': skill('unwanted'),
    },
    script: [
      { calls: [bash('touch a')] },
      { calls: [call('StructuredOutput', { n: 1 })] },
      { ...DONE, optional: true },
    ],
  })
  const h = host(s, {
    initialize: {
      systemPrompt: ['One.', '__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__', 'Two.'],
      appendSystemPrompt: 'Three.',
      agents: { poet: { description: 'Writes verse', prompt: 'Rhyme.' } },
      mcpServers: { toy: stdio() },
      plugins: [{ type: 'local', path: 'kit' }],
      skills: ['kit:wanted'],
      settings: { permissions: { deny: ['Bash(touch *)'] }, outputStyle: 'Concise' },
      jsonSchema: { type: 'object', properties: { n: { type: 'number' } } },
      title: 'Named by the host',
    },
  })
  expect((await h.turn()).structured_output).toEqual({ n: 1 })
  const reply = await h.initialized
  expect(h.frames[0].type).toBe('control_response')
  expect(reply).toMatchObject({
    output_style: 'Concise',
    mcp_servers_applied: true,
    settings_applied: true,
    pid: h.pid,
  })
  expect(reply.agents).toContainEqual({ name: 'poet', description: 'Writes verse' })
  expect(reply.available_output_styles).toContain('default')
  expect(reply.commands.map(({ name }: any) => name)).toContain('kit:wanted')
  expect(reply.models.map(({ value }: any) => value)).toContain('claude-sonnet-5-6')
  expect(s.requests[0].system).toBe('One.\n\nTwo.\n\nThree.')
  expect(s.requests[0].text).toContain('about wanted')
  expect(s.requests[0].text).not.toContain('about unwanted')
  expect(s.requests[0].toolNames).toContain('mcp__toy__echo')
  expect(told(s)[0]).toContain('Bash(touch *)')
  expect((await h.request('get_settings')).effective.permissions).toEqual({ deny: ['Bash(touch *)'] })
  await h.finish()
  expect((await s.run(['sessions', 'list'], { model: false })).stdout).toContain('Named by the host')
})

test.each(protocols)("the SDK's default is an empty system prompt (%s)", async (protocol) => {
  const s = await scenario({ protocol, script: [DONE] })
  expect((await host(s, { initialize: { systemPrompt: [''] } }).turn()).result).toBe('done')
  expect(s.requests[0].system).toBe('')
})

test.each([
  [{ hooks: { PreToolUse: [{ matcher: 'Bash' }] } }, 'hooks.PreToolUse.0.hookCallbackIds'],
  [{ hooks: guard({ matcher: 'Bash(' }) }, 'would guard nothing'],
  [{ toolAliases: { Bash: 'mcp__remote__bash' } }, 'toolAliases'],
  [{ agents: { poet: 3 } }, 'poet'],
])('%j is refused, and nothing runs', async (initialize, cause) => {
  const h = host(await scenario(), { initialize })
  h.say('go')
  expect((await h.initialized).error).toContain(cause)
  expect((await h.done).code).toBe(1)
})

test('one that comes too late is refused, since its guards would not hold', async () => {
  const s = await scenario({ script: [DONE] })
  const late = { type: 'control_request', request_id: 'r', request: { subtype: 'initialize', hooks: guard() } }
  const run = await s.run(STREAMS, { stdin: [userFrame('go'), late].map((each) => JSON.stringify(each)).join('\n') })
  expect(run.frames.find(({ response }) => response).response.error).toContain('Send it first')
})

test('a callback sees the call, and can rewrite it, although settings turn hooks off', async () => {
  const s = await scenario({ script: oneByOne(bash('touch a')) })
  const specific = { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput: { command: 'touch b' } }
  const h = host(s, {
    initialize: { hooks: guard(), settings: { disableAllHooks: true } },
    answers: { hook_callback: () => ({ hookSpecificOutput: specific }) },
  })
  await h.turn()
  const [asked] = h.asked('hook_callback')
  expect(asked).toMatchObject({ callback_id: 'guard', input: { tool_input: { command: 'touch a' } } })
  expect(asked.tool_use_id).toBe(s.requests[1].results[0].id)
  expect(made(s, 'a', 'b')).toEqual(['b'])
})

const crash = () => {
  throw new Error('crashed')
}

test.each([
  ['fails', {}, crash, 'crashed'],
  ['answers with no object', {}, () => false, 'not an object'],
  ['never answers', { timeout: 0.05 }, () => undefined, 'timed out'],
  ['loses its host', {}, () => undefined, 'closed its input'],
])('a guard that %s blocks the call', async (how, fields, hook_callback, cause) => {
  const s = await scenario({ script: oneByOne(bash('touch a')) })
  const h = host(s, { initialize: { hooks: guard(fields) }, args: ['--allowedTools=Bash'], answers: { hook_callback } })
  h.say('go')
  await until(() => h.asked('hook_callback')[0])
  if (how === 'loses its host') h.end()
  await h.result()
  expect(told(s)[0]).toContain(cause)
  expect(made(s, 'a')).toEqual([])
})

test('a Stop callback that fails does not keep the turn going', async () => {
  const s = await scenario({ script: oneByOne(bash('touch a')) })
  const answers = { hook_callback: crash, can_use_tool: () => ALLOW }
  const h = host(s, { initialize: { hooks: { Stop: [{ hookCallbackIds: ['stop'] }] } }, answers })
  expect((await h.turn()).result).toBe('done')
  expect(h.asked('hook_callback')).toHaveLength(1)
})
