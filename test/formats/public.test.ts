// What scripts rely on may grow, and may not shrink. Each snapshot in public/ has one name a line.
// LATIGO_TEST_RECORD=1 adds the new names. To drop one on purpose, delete its line.
import { expect, test } from 'bun:test'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as sdk from '../../sdk/index.mjs'
import { agent } from '../agents/helpers'
import { startGateway } from '../gateway/helpers'
import { call, scenario } from '../support/scenario'
import { gitTest, repository } from '../worktrees/helpers'
import { unpack } from './archive'
import { latigo } from './samples'

function expectKept(name: string, today: string[]) {
  const file = join(import.meta.dir, 'public', `${name}.txt`)
  const read = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [])
  if (process.env.LATIGO_TEST_RECORD) writeFileSync(file, `${[...new Set([...read(), ...today])].sort().join('\n')}\n`)
  expect(read()).not.toBeEmpty()
  expect({ gone: read().filter((line) => !today.includes(line)) }).toEqual({ gone: [] })
}

/** The path of each field, such as `.usage.input_tokens`. */
function fieldsOf(value: unknown, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`))
  if (typeof value !== 'object' || !value) return []
  return Object.entries(value).flatMap(([key, inner]) => [`${path}.${key}`, ...fieldsOf(inner, `${path}.${key}`)])
}

/** The same, for the values that a JSON Schema describes. */
const describedBy = (schema: any, path: string): string[] => [
  ...Object.entries(schema?.properties ?? {}).flatMap(([key, inner]) => [
    `${path}.${key}`,
    ...describedBy(inner, `${path}.${key}`),
  ]),
  ...(schema?.items ? describedBy(schema.items, `${path}[]`) : []),
  ...(schema?.anyOf ?? schema?.oneOf ?? []).flatMap((each: unknown) => describedBy(each, path)),
]

test('subcommands, flags and their choices', async () => {
  const { stdout } = await latigo(await scenario(), 'completions fish')
  const lines = [...stdout.matchAll(/^complete .*?"(latigo[^"]*)"'(.*?) -d /gm)].flatMap(([, level, rest]) => {
    const flags = [...rest.matchAll(/ -([sl]) (\S+)/g)].map(([, kind, name]) => (kind === 's' ? '-' : '--') + name)
    const words = /-a '?([\w -]*)/.exec(rest)?.[1].split(' ').filter(Boolean) ?? []
    return [...flags, ...words.map((word) => [...flags.slice(-1), word].join(' '))].map((each) => `${level} ${each}`)
  })
  expectKept('command-line', lines)
})

test("the fields of a run's frames", async () => {
  const s = await scenario({
    script: [
      { status: 529 },
      { thinking: 'Hm.', text: 'First this.', calls: [call('Write', { file_path: 'a.txt', content: 'a' })] },
      { calls: [call('Bash', { command: 'touch b.txt' })] },
      { calls: [agent('[child]')] },
      { calls: [call('StructuredOutput', { answer: 1 })] },
    ],
    threads: { '[child]': [{ calls: [call('Glob', { pattern: '*' })] }, { text: 'ok' }] },
  })
  const settings = { hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'true' }] }] } }
  const { frames } = await s.run([
    ...'-p go --output-format stream-json --include-partial-messages --include-hook-events --verify true'.split(' '),
    ...['--json-schema', '{"type":"object"}', '--settings', JSON.stringify(settings), '--allowedTools', 'Write'],
  ])
  const kindOf = ({ type, subtype }: any) => (subtype ? `${type}/${subtype}` : type)
  expectKept(
    'frames',
    frames.flatMap((frame) => fieldsOf(frame, `${kindOf(frame)} `)),
  )
})

const PRINTING = {
  'v1/session': ['sessions list', 'sessions search two', 'usage --days 36500', 'permissions explain Bash(ls)'],
  'v1/trust-and-keys': ['config list', 'auth status'],
  'v1/plugins': ['plugin list', 'plugin marketplace list'],
  'v1/background': ['agents'],
  'v1/gateway': ['cron list', 'cron history digest', 'gateway token list', 'gateway status'],
  'v1/board': ['board list'],
}

gitTest('the fields that subcommands print with --json', async () => {
  const s = await repository({ files: { '.claude/settings.json': '{"env":{"A":"1"}}' } })
  const fields: string[] = []
  for (const [archive, lines] of Object.entries(PRINTING)) {
    unpack(s, archive)
    for (const line of lines) {
      const { json } = await s.run([...line.split(' '), '--json'], { model: false })
      expect(fieldsOf(json, line)).not.toBeEmpty()
      fields.push(...fieldsOf(json, `${line} `))
    }
  }
  expectKept('json', fields)
})

test("the API's routes, with their parameters and fields", async () => {
  const { paths, components } = await (await startGateway(await scenario())).get('/api/openapi.json')
  const schemaIn = (part: any) => part?.content['application/json'].schema
  const lines = Object.entries<any>(paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).flatMap(([method, { parameters, requestBody, responses }]) => {
      const route = `${path} ${method.toUpperCase()}`
      return [
        route,
        ...parameters.flatMap((each: any) => (each.in === 'query' ? `${route} ?${each.name}` : [])),
        ...describedBy(schemaIn(requestBody), `${route} body`),
        ...Object.entries(responses).flatMap(([status, each]) => describedBy(schemaIn(each), `${route} ${status}`)),
      ]
    }),
  )
  expectKept('api', [
    ...lines,
    ...Object.entries(components.schemas).flatMap(([name, each]) => describedBy(each, name)),
  ])
})

test("the SDK's exports, types, options and methods", () => {
  const types = readFileSync(join(import.meta.dir, '../../sdk/types/index.d.mts'), 'utf8')
  const found = (pattern: RegExp, text = types) => [...text.matchAll(pattern)].map(([, part]) => part)
  const members = (name: string) =>
    found(/^ {2}(\w+)[?:(]/gm, found(new RegExp(`interface ${name}\\b(.*?)^}`, 'gms'))[0])
  expectKept('sdk', [
    ...Object.keys(sdk).map((name) => `function ${name}`),
    ...found(/^export type \{([^}]+)\}/gm).flatMap((list) => found(/(\w+)/g, list).map((name) => `type ${name}`)),
    ...found(/^export (?:type|interface) (\w+)/gm).map((name) => `type ${name}`),
    ...members('AllOptions').map((name) => `Options.${name}`),
    ...members('Query').map((name) => `Query.${name}`),
  ])
})
