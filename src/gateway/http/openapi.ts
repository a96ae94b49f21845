/** The API's description, made from the routes that the server runs. */
import * as z from 'zod/mini'
import { version } from '../../../package.json'
import type { Route } from '../route'
import { EventsQuery, Failure, Frame } from './shapes'

function schemaOf(shape: z.ZodMiniType) {
  const { $schema, ...schema } = z.toJSONSchema(shape, { io: 'input', unrepresentable: 'any' })
  return schema
}

const json = (schema: object) => ({ content: { 'application/json': { schema } } })
const FAILURE = { description: 'Refused, with the cause.', ...json({ $ref: '#/components/schemas/Failure' }) }

function parametersOf(path: string, query: z.ZodMiniType | undefined) {
  const { properties = {}, required = [] } = query ? schemaOf(query) : {}
  return [
    ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    })),
  ]
}

const operationOf = ({ method, path, summary, needs, query, body, reply, status }: Route) => ({
  operationId: method.toLowerCase() + path.replace(/\W+(\w)/g, (_, letter: string) => letter.toUpperCase()),
  summary,
  description: `Needs the scope \`${needs}\`.`,
  parameters: parametersOf(path, query),
  ...(body && { requestBody: { required: !body.safeParse({}).success, ...json(schemaOf(body)) } }),
  responses: { [status ?? 200]: { description: 'Done.', ...json(schemaOf(reply)) }, default: FAILURE },
})

export function describeApi(routes: readonly Route[]) {
  const paths = [...Map.groupBy(routes, ({ path }) => `/api${path.replace(/:(\w+)/g, '{$1}')}`)].map(([path, own]) => [
    path,
    Object.fromEntries(own.map((route) => [route.method.toLowerCase(), operationOf(route)])),
  ])
  const events = {
    operationId: 'getEvents',
    summary: 'Open a WebSocket, on which each message is a Frame',
    parameters: parametersOf('', EventsQuery),
    responses: { 101: { description: 'Open.', ...json({ $ref: '#/components/schemas/Frame' }) }, default: FAILURE },
  }
  return {
    openapi: '3.1.0',
    info: { title: "Latigo's gateway", version },
    security: [{ token: [] }],
    paths: { ...Object.fromEntries(paths), '/api/events': { get: events } },
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: { Failure: schemaOf(Failure), Frame: schemaOf(Frame) },
    },
  }
}
