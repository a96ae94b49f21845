import { expect, test } from 'bun:test'
import { join } from 'node:path'
import { agent } from '../agents/helpers'
import { startProcess } from '../support/process'
import { call, MODELS, scenario, until } from '../support/scenario'
import { openTerminal } from '../support/terminal'
import { collector } from './collector'

const OK = { text: 'ok' }
const GO = ['-p', 'go']
const TOKEN = `ghp_${'a1B2'.repeat(9)}`
const sum = (spans: any[], name: string) => spans.reduce((all, { attributes }) => all + (attributes[name] ?? 0), 0)

test('a turn is one trace, with retries, decisions and nested children, and each token counted once', async () => {
  const c = collector()
  const s = await scenario({
    files: { 'a.txt': 'hello' },
    script: [{ status: 529 }, { calls: [agent('[child]'), call('Bash', { command: 'touch b' }), call('No such')] }, OK],
    threads: {
      '[child]': [{ calls: [agent('[grand]')] }, OK],
      '[grand]': [{ calls: [call('Read', { file_path: 'a.txt' })] }, OK],
    },
  })
  const [traceId, spanId] = ['ab'.repeat(16), 'cd'.repeat(8)]
  const env = { ...c.env, TRACEPARENT: `00-${traceId}-${spanId}-01` }
  const result = JSON.parse((await s.run([...GO, '--output-format', 'json'], { env })).stdout)

  const spans = c.spans()
  const lineage = (span: any): string[] =>
    span ? [...lineage(spans.find((each) => each.spanId === span.parentSpanId)), span.name] : []
  const delegation = ['execute_tool Agent', 'invoke_agent general-purpose']
  expect(lineage(c.named('execute_tool Read')[0])).toEqual([
    'invoke_agent latigo',
    ...delegation,
    ...delegation,
    'execute_tool Read',
  ])
  expect(new Set(spans.map((span) => span.traceId))).toEqual(new Set([traceId]))
  expect(c.named('invoke_agent latigo')).toMatchObject([
    {
      parentSpanId: spanId,
      attributes: { 'gen_ai.conversation.id': result.session_id, 'latigo.outcome': 'completed' },
    },
  ])
  const chats = c.named(`chat ${MODELS.anthropic}`)
  expect(chats).toHaveLength(s.requests.length)
  expect(chats.slice(0, 2)).toMatchObject([
    { status: { code: 2 }, attributes: { 'error.type': 'overloaded', 'http.response.status_code': 529 } },
    {
      attributes: {
        'latigo.retry': 1,
        'gen_ai.provider.name': 'anthropic',
        'gen_ai.response.finish_reasons': ['tool_call'],
      },
    },
  ])
  expect(c.named('execute_tool Bash')[0].attributes).toMatchObject({
    'latigo.permission.decision': 'deny',
    'error.type': 'denied',
  })
  expect(c.named('execute_tool unknown')[0].attributes['error.type']).toBe('not_run')

  const served = s.requests.flatMap(({ usage, status }) => (usage && status === 200 ? [usage] : []))
  const input = served.reduce((all, usage) => all + usage.input + usage.cacheRead + usage.cacheWrite, 0)
  expect(input).toBeGreaterThan(0)
  expect(sum(spans, 'gen_ai.usage.input_tokens')).toBe(input)
  expect(c.total('gen_ai.client.token.usage', { 'gen_ai.token.type': 'input' })).toBe(input)
  expect(result.total_cost_usd).toBeGreaterThan(0)
  expect(sum(spans, 'latigo.cost.usd')).toBeCloseTo(result.total_cost_usd, 9)
  expect(c.total('latigo.cost')).toBeCloseTo(result.total_cost_usd, 9)
  expect(c.total('latigo.turns')).toBe(1)
  expect(c.total('latigo.tool.calls', { 'latigo.permission.decision': 'deny' })).toBe(1)
})

test('a fallback and a last failure are attempts of their own', async () => {
  const c = collector()
  const s = await scenario({ script: [{ status: 404 }, { status: 401 }] })
  await s.run([...GO, '--fallback-model', 'haiku'], { env: c.env })
  expect(c.named('chat').map(({ attributes }) => attributes['error.type'])).toEqual(['_OTHER', 'auth'])
  expect(c.named('invoke_agent')).toMatchObject([{ status: { code: 2 }, attributes: { 'error.type': 'model_error' } }])
})

test('a summary is paid for, and a compaction and a hook are seen', async () => {
  const c = collector()
  const s = await scenario({
    script: [{ text: 'long '.repeat(2000) }, { text: 'A summary of the words. '.repeat(20) }],
  })
  await s.run(GO)
  const settings = JSON.stringify({ hooks: { PreCompact: [{ hooks: [{ type: 'command', command: 'exit 1' }] }] } })
  await s.run(['-p', '/compact', '--continue', '--settings', settings], { env: c.env })
  expect(c.named('chat')).toMatchObject([
    { attributes: { 'latigo.purpose': expect.any(String), 'gen_ai.usage.output_tokens': s.requests[1].usage.output } },
  ])
  expect(c.named('invoke_agent')).toMatchObject([{ events: [{ name: 'latigo.compaction' }] }])
  expect(c.named('hook PreCompact')).toMatchObject([{ status: { code: 2 }, attributes: { 'process.exit.code': 1 } }])
})

test.each([false, true])('content is sent only if asked for (%p), and keys never', async (isAsked) => {
  const c = collector()
  const s = await scenario({
    files: { 'PATH.txt': `FILE ${TOKEN}` },
    script: [
      { status: 500, message: 'FAILURE' },
      {
        text: 'REPLY fake-anthropic-key',
        calls: [call('Read', { file_path: 'PATH.txt' }), call('Bash', { command: 'touch COMMAND' })],
      },
      { calls: [agent('[child]', { description: 'ERRAND' })] },
      OK,
    ],
    threads: { '[child]': [OK] },
  })
  const env = { ...c.env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: String(isAsked) }
  await s.run(['-p', 'PROMPT'], { env })
  const words = ['PROMPT', 'REPLY', 'PATH', 'FILE', 'COMMAND', 'FAILURE', 'ERRAND', 'needs approval']
  expect(c.named('execute_tool')).toHaveLength(3)
  expect(words.filter((word) => c.text().includes(word))).toEqual(isAsked ? words : [])
  if (!isAsked) expect(c.text()).not.toContain(s.repo)
  expect(c.text()).not.toMatch(/fake-anthropic-key|ghp_/)
})

test("a project's variables count only once it is trusted", async () => {
  const [mine, theirs] = [collector(), collector()]
  const env = { ...theirs.env, OTEL_SERVICE_NAME: 'theirs', OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: true }
  const s = await scenario({ files: { '.claude/settings.json': JSON.stringify({ env }) }, script: [OK, OK, OK] })
  await s.run(GO)
  const own = { ...mine.env, OTEL_RESOURCE_ATTRIBUTES: 'team=a%2Cb', OTEL_METRICS_EXPORTER: 'none' }
  s.write(`${s.home}/.latigo/settings.json`, JSON.stringify({ env: own }))
  await s.run(GO)
  expect(theirs.posts).toEqual([])
  expect(mine.resource()).toMatchObject({ 'service.name': 'latigo', team: 'a,b' })
  expect(new Set(mine.posts.map(({ path }) => path))).toEqual(new Set(['/v1/traces']))
  expect(mine.text()).not.toContain('gen_ai.input.messages')
  await s.run([...GO, '--trust'])
  expect(theirs.resource()['service.name']).toBe('theirs')
})

test.each([
  [{ CLAUDE_CODE_ENABLE_TELEMETRY: '' }, false],
  [{ LATIGO_ENABLE_TELEMETRY: '0' }, false],
  [{ OTEL_SDK_DISABLED: 'true' }, false],
  [{ CLAUDE_CODE_ENABLE_TELEMETRY: '', LATIGO_ENABLE_TELEMETRY: '1' }, true],
])('with %j, loading and sending is %p', async (change, isOn) => {
  const c = collector()
  const probe = `process.on('exit', () => require('fs').writeFileSync('loaded', Object.keys(require.cache).join('\\n')))`
  const s = await scenario({ files: { 'probe.cjs': probe }, script: [OK] })
  // From the source, since a compiled executable does not name its modules.
  const args = ['--preload', './probe.cjs', join(import.meta.dir, '../support/main.ts'), ...s.command(GO).slice(1)]
  const run = await startProcess(process.execPath, args, { cwd: s.repo, env: { ...s.env, ...c.env, ...change } }).done
  expect(run.stdout).toBe('ok\n')
  // Anthropic's client imports the bare API, which does nothing by itself.
  expect(/@opentelemetry\/(?!api\/)|observers\/(telemetry|debug|redact)/.test(s.read('loaded'))).toBe(isOn)
  expect(c.posts.length > 0).toBe(isOn)
})

test('a run that is terminated still sends its open spans', async () => {
  const c = collector()
  const s = await scenario({ script: [{ text: 'slow', stall: true }] })
  const run = s.start(GO, { env: c.env })
  await until(() => s.requests.length === 1)
  run.kill('SIGTERM')
  expect((await run.done).code).toBe(143)
  expect(c.named('invoke_agent')).toMatchObject([{ attributes: { 'latigo.outcome': 'interrupted' } }])
  expect(c.named('chat')).toHaveLength(1)
})

test.each([
  ['withheld', {}, 'unset unset'],
  ['passed on if the user says so', { passKeyVariables: ['OTEL_EXPORTER_OTLP_HEADERS'] }, 'set unset'],
])("a collector's headers are masked, and %s", async (_, settings, seen) => {
  const c = collector()
  const command =
    'for name in HEADERS LOGS_HEADERS; do printenv OTEL_EXPORTER_OTLP_$name >/dev/null && echo set || echo unset; done | xargs'
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: `${command} > hook.txt` }] }] }
  const s = await scenario({
    files: { 'a.txt': 'collector/key+123 in my-long-project-name' },
    script: [{ calls: [call('Bash', { command: `${command}; cat a.txt` })] }, OK],
  })
  const env = {
    ...c.env,
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer%20collector%2Fkey+123,x-dataset=my-long-project-name',
    OTEL_EXPORTER_OTLP_LOGS_HEADERS: 'x-key=another-collector-key',
  }
  const flags = ['--dangerously-skip-permissions', '--settings', JSON.stringify({ ...settings, hooks })]
  await s.run([...GO, ...flags], { env })
  expect(s.requests[1].results[0].text).toBe(
    `${seen}\n[masked key: OTEL_EXPORTER_OTLP_HEADERS] in my-long-project-name`,
  )
  expect(s.read('hook.txt')).toBe(`${seen}\n`)
  expect(c.posts[0].headers.get('authorization')).toBe('Bearer collector/key+123')
})

test('in the terminal each turn is a trace, and the exit sends them', async () => {
  const c = collector()
  const s = await scenario({ script: [{ text: 'first reply' }, { text: 'second reply' }] })
  const env = { ...c.env, OTEL_BSP_SCHEDULE_DELAY: '600000' }
  const t = openTerminal(s, ['--settings', JSON.stringify({ env })])
  for (const [index, reply] of ['first reply', 'second reply'].entries()) {
    await t.say('go')
    await t.see(reply)
    await until(() => s.read(s.logPath()).split('"turn_end"').length > index + 1)
  }
  await t.say('/exit')
  await until(() => ['traces', 'metrics'].every((signal) => c.posts.some(({ path }) => path.endsWith(signal))))
  expect(new Set(c.named('invoke_agent latigo').map(({ traceId }) => traceId)).size).toBe(2)
  expect(c.total('latigo.turns', { 'latigo.outcome': 'completed' })).toBe(2)
})
