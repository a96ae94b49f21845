import { expect, test } from 'bun:test'
import { execFileSync } from 'node:child_process'
import { gunzipSync } from 'node:zlib'
import { needs, scenario, until } from '../support/scenario'
import { collector } from './collector'

const OK = { text: 'ok' }
const GO = ['-p', 'go']
const OPENSSL = 'openssl'
const CERTIFICATE = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test
  -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem`

test('protobuf is the default, and a signal has its own address, headers and compression', async () => {
  const c = collector()
  const s = await scenario({ script: [OK] })
  const env = {
    ...c.env,
    OTEL_EXPORTER_OTLP_PROTOCOL: undefined,
    OTEL_EXPORTER_OTLP_ENDPOINT: `${c.url}/base/`,
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer%20a=b, x-team=all',
    OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: `${c.url}/own`,
    OTEL_EXPORTER_OTLP_METRICS_HEADERS: 'x-team=metrics',
    OTEL_EXPORTER_OTLP_METRICS_COMPRESSION: 'gzip',
  }
  expect(await s.run(GO, { env })).toMatchObject({ code: 0, stdout: 'ok\n', stderr: '' })
  const [traces, metrics] = ['/base/v1/traces', '/own'].map((path) => c.posts.find((post) => post.path === path))
  const common = { authorization: 'Bearer a=b', 'content-type': 'application/x-protobuf' }
  expect(traces?.headers.toJSON()).toMatchObject({ ...common, 'x-team': 'all' })
  expect(metrics?.headers.toJSON()).toMatchObject({ ...common, 'x-team': 'metrics', 'content-encoding': 'gzip' })
  // A span's name is its fifth field, and a metric's its first.
  expect(c.text()).toContain('\x2a\x13invoke_agent latigo')
  expect(gunzipSync(metrics?.body ?? '').toString()).toContain('\x0a\x0clatigo.turns')
})

test.each([
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, /No traces or metrics are sent.*"grpc".*Use http\/protobuf/],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'no address' }, /Set OTEL_EXPORTER_OTLP_ENDPOINT/],
  [{ OTEL_EXPORTER_OTLP_HEADERS: 'Bearer hunter2' }, /OTEL_EXPORTER_OTLP_HEADERS must be name=value/],
  [{ OTEL_EXPORTER_OTLP_HEADERS: 'a=hunter2%0Ab' }, /a header cannot carry/],
  [{ OTEL_TRACES_EXPORTER: 'console', OTEL_METRICS_EXPORTER: 'none' }, /No traces are sent.*only otlp and none/],
  [{ OTEL_EXPORTER_OTLP_CLIENT_KEY: 'hunter2' }, /OTEL_EXPORTER_OTLP_CLIENT_KEY must be the path/],
  [{ TRACEPARENT: 'x', OTEL_TRACES_SAMPLER: 'always_off', OTEL_METRICS_EXPORTER: 'none' }, /TRACEPARENT is not/],
])('%j gets one message, and the run goes on', async (change, message) => {
  const c = collector()
  const s = await scenario({ script: [OK] })
  const run = await s.run(GO, { env: { ...c.env, ...change } })
  expect(run).toMatchObject({ code: 0, stdout: 'ok\n' })
  expect(run.stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(message)])
  expect(run.stderr).not.toContain('hunter2')
  expect(c.posts).toEqual([])
})

test.each([
  ['never answers', () => new Promise<Response>(() => {}), '200', /did not answer in time/],
  ['is down', () => new Response('', { status: 503 }), '25000', /HTTP 503/],
  ['redirects', () => new Response('', { status: 307, headers: { location: '/elsewhere' } }), '25000', /HTTP 307/],
])('a collector that %s costs one warning', async (_, answer, wait, message) => {
  const c = collector(answer)
  const s = await scenario({ script: [OK] })
  const env = {
    ...c.env,
    LATIGO_OTEL_SHUTDOWN_TIMEOUT_MS: wait,
    OTEL_EXPORTER_OTLP_TIMEOUT: '600000',
    OTEL_BSP_SCHEDULE_DELAY: '1',
  }
  const run = await s.run(GO, { env })
  expect(run).toMatchObject({ code: 0, stdout: 'ok\n' })
  expect(run.stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(message)])
  expect(c.posts.map(({ path }) => path)).not.toContain('/elsewhere')
})

test('a collector that hangs up leaves stdout to the protocol, with the debug log on too', async () => {
  const gone = Bun.listen({ hostname: '127.0.0.1', port: 0, socket: { data: (socket) => socket.terminate() } })
  using _ = { [Symbol.dispose]: () => gone.stop(true) }
  const s = await scenario({ script: [OK] })
  const env = {
    ...collector().env,
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${gone.port}`,
    OTEL_LOG_LEVEL: 'all',
  }
  const run = await s.run([...GO, '--output-format', 'stream-json', '--verbose', '--debug-file', 'log'], { env })
  const frames = run.stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(run.code).toBe(0)
  expect([frames[0], frames.at(-1)]).toMatchObject([{ subtype: 'init' }, { type: 'result', result: 'ok' }])
  expect(run.stderr.match(/did not reach/g)).toHaveLength(1)
  expect(s.read('log')).toContain('[warnings] Some telemetry did not reach')
})

test('a busy collector gets a second try', async () => {
  const c = collector(() => new Response('{}', { status: c.posts.length === 1 ? 429 : 200 }))
  const s = await scenario({ script: [OK] })
  expect(await s.run(GO, { env: { ...c.env, OTEL_METRICS_EXPORTER: 'none' } })).toMatchObject({ code: 0, stderr: '' })
  expect(c.posts[1].body).toEqual(c.posts[0].body)
})

test('spans and metrics are sent while a run goes on, as deltas if asked', async () => {
  const c = collector()
  const s = await scenario({ script: [{ status: 529 }, { text: 'slow', stall: true }] })
  const env = {
    ...c.env,
    OTEL_BSP_SCHEDULE_DELAY: '20',
    OTEL_METRIC_EXPORT_INTERVAL: '200',
    OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE: 'delta',
  }
  const run = s.start(GO, { env })
  await until(() => s.requests.length === 2 && c.named('chat').length === 1 && c.text().includes('operation.duration'))
  expect(c.text()).toContain('"aggregationTemporality":1')
  run.kill('SIGTERM')
  await run.done
})

needs(OPENSSL)('a private authority and a client certificate are used', async () => {
  const s = await scenario({ script: [OK, OK, OK] })
  execFileSync(OPENSSL, CERTIFICATE.split(/\s+/), { cwd: s.repo, stdio: 'ignore' })
  const [cert, key] = [s.read('cert.pem'), s.read('key.pem')]
  const c = collector(undefined, { cert, key, ca: cert, requestCert: true, rejectUnauthorized: true })
  const trusting = { OTEL_EXPORTER_OTLP_CERTIFICATE: 'cert.pem' }
  const known = { OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: 'cert.pem', OTEL_EXPORTER_OTLP_CLIENT_KEY: 'key.pem' }
  for (const half of [trusting, known])
    expect((await s.run(GO, { env: { ...c.env, ...half } })).stderr).toContain('did not reach')
  expect(c.posts).toEqual([])
  expect(await s.run(GO, { env: { ...c.env, ...trusting, ...known } })).toMatchObject({ code: 0, stderr: '' })
  expect(c.named('invoke_agent')).toHaveLength(1)
})
