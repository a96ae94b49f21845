// An OTLP collector on a loopback port of its own.
import { afterThisTest } from '../support/setup'

const unwrapped = (value: any): any => value.arrayValue?.values.map(unwrapped) ?? Object.values(value)[0]
const flat = (attributes: any[] = []) => Object.fromEntries(attributes.map(({ key, value }) => [key, unwrapped(value)]))

export function collector(answer: () => Response | Promise<Response> = () => Response.json({}), tls?: Bun.TLSOptions) {
  const posts: { path: string; headers: Headers; body: Buffer }[] = []
  const server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    idleTimeout: 0,
    tls,
    async fetch(request) {
      const body = Buffer.from(await request.arrayBuffer())
      posts.push({ path: new URL(request.url).pathname, headers: request.headers, body })
      return answer()
    },
  })
  afterThisTest(() => void server.stop(true))
  const url = server.url.origin
  const sent = (signal: string) =>
    posts.filter(({ path }) => path.endsWith(signal)).map(({ body }) => JSON.parse(body.toString()))
  const batches = () => sent('traces').flatMap(({ resourceSpans }) => resourceSpans)
  const spans = (): any[] =>
    batches()
      .flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope: any) => scope.spans))
      .map((span) => ({ ...span, attributes: flat(span.attributes) }))
  return {
    url,
    posts,
    env: {
      CLAUDE_CODE_ENABLE_TELEMETRY: '1',
      OTEL_EXPORTER_OTLP_ENDPOINT: url,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      // A busy machine must not lose spans.
      LATIGO_OTEL_SHUTDOWN_TIMEOUT_MS: '25000',
    },
    spans,
    named: (start: string) => spans().filter(({ name }) => name.startsWith(start)),
    resource: () => flat(batches()[0].resource.attributes),
    /** The sum of a metric's latest points that have these attributes. */
    total(name: string, having: object = {}): number {
      const { metrics } = sent('metrics').at(-1).resourceMetrics[0].scopeMetrics[0]
      const metric = metrics.find((each: any) => each.name === name)
      return (metric.sum ?? metric.histogram).dataPoints
        .filter((point: any) => Object.entries(having).every(([key, value]) => flat(point.attributes)[key] === value))
        .reduce((sum: number, point: any) => sum + (point.sum ?? point.asDouble), 0)
    },
    text: () => posts.map(({ body }) => body.toString()).join('\n'),
  }
}
