/** The two fixed tools through which the model reaches all the others, so that a request's tool list never changes. */
import { CALL_TOOL, carriedCall, TOOL_SEARCH } from '../../core/content'
import { listOf } from '../../core/text'
import type { Tool, ToolSpec } from '../../core/tool'
import { atLeast, defineTool, nonEmpty, optional } from '../define'
import callDescription from './call-tool.md' with { type: 'text' }
import { ranked, toolsNamed } from './rank'
import searchDescription from './tool-search.md' with { type: 'text' }

const USUAL_RESULTS = 5
/** In characters. The first definition is given whatever its size. */
const ROOM = 24_000

/** On one line and quoted, so that nothing a server wrote can pass for the frame around it, or for a notice. */
export const definitionOf = ({ name, description, schema: { $schema, ...schema } }: ToolSpec): string =>
  JSON.stringify({ name, description, input_schema: schema }).replace(/<(?=\/?notice\b)/gi, '\\u003c')

function search(tools: readonly ToolSpec[], query: string, most: number): string {
  const selection = /^\s*select:(.*)/is.exec(query)?.[1]
  const names = (selection ?? query).split(/[\s,]+/).filter(Boolean)
  const isByName = selection !== undefined || names.every((wanted) => tools.some(({ name }) => name === wanted))
  const found = isByName ? [...new Set(names.flatMap((name) => toolsNamed(tools, name)))] : ranked(tools, query)

  let room = ROOM
  const shown = (isByName ? found : found.slice(0, most)).map(definitionOf).filter((line, index) => {
    room -= line.length
    return index === 0 || room >= 0
  })
  const namesOf = (specs: readonly ToolSpec[], limit: number) =>
    listOf(
      specs.map(({ name }) => name),
      limit,
    )
  const unknown = (isByName ? names : [])
    .filter((name) => toolsNamed(tools, name).length === 0)
    .map((name) => {
      const near = ranked(tools, name).slice(0, 3)
      return `No deferred tool is named ${JSON.stringify(name)}.${near.length > 0 ? ` The nearest: ${namesOf(near, 3)}.` : ''}`
    })
  const lines = [
    ...(shown.length > 0 ? [`Run these with ${CALL_TOOL}:`, ...shown] : []),
    ...(found.length > shown.length ? [`Also found, and not shown: ${namesOf(found.slice(shown.length), 15)}.`] : []),
    ...unknown,
  ]
  return (
    lines.join('\n') ||
    `No deferred tool matches. Try other words, or a name: ${namesOf(tools, 15) || 'there are none'}.`
  )
}

/** It keeps no record of what it has given, so a definition that compaction dropped can be asked for again. */
export const toolSearch = (tools: () => readonly ToolSpec[]): Tool =>
  defineTool({
    name: TOOL_SEARCH,
    description: searchDescription,
    input: () => ({ query: nonEmpty(), max_results: optional(atLeast(1)) }),
    resultLimit: 100_000,
    effects: () => [{ kind: 'session' }],
    run: ({ query, max_results = USUAL_RESULTS }) => ({ content: search(tools(), query, max_results) }),
  })

function misused(): never {
  throw new Error(
    `${CALL_TOOL} takes only name, which is another tool's, and input, an object with all of that tool's arguments.`,
  )
}

export const callTool: Tool = {
  name: CALL_TOOL,
  description: callDescription.trim(),
  schema: {
    type: 'object',
    // Servers that decode by grammar take an object without this to have no fields.
    properties: { name: { type: 'string' }, input: { type: 'object', additionalProperties: true } },
    required: ['name', 'input'],
  },
  unwrap: (input) => carriedCall(input) ?? misused(),
  validate: misused,
  effects: misused,
  run: misused,
}
