/** Cuts the tool list to a model: `apply_patch` for those trained on it, and fewer, plainer tools for small windows. */
import { isObject } from '../core/content'
import type { Outfit } from '../core/entry'
import type { Model } from '../core/model'
import { APPLY_PATCH } from '../core/patch'
import type { ToolSpec } from '../core/tool'

/** Up to here, the full prompt and tools would take a sixth of the window or more. */
const SMALL_WINDOW = 16_384

const EXTRAS = [
  'Agent',
  'AskUserQuestion',
  'EnterPlanMode',
  'NotebookEdit',
  'Recall',
  'SessionSearch',
  'Skill',
  'TaskStop',
  'TodoWrite',
]

/** A description, then the parameters that stay. The others still work, if the model knows them. */
const PLAIN = new Map<string, [string, ...string[]]>([
  ['Bash', ['Runs a shell command and returns its output.', 'command']],
  [
    'Edit',
    ['Replaces old_string, which must occur exactly once in the file.', 'file_path', 'old_string', 'new_string'],
  ],
  ['Glob', ['Finds files by name, such as *.py.', 'pattern']],
  ['Grep', ['Lists the files whose text matches a regular expression.', 'pattern']],
  ['Read', ['Shows a file, with line numbers that are not part of it.', 'file_path', 'offset']],
  ['Write', ['Creates a file, or replaces all of one that you have read.', 'file_path', 'content']],
])

export function outfitFor(model: Model, window: number): Outfit | undefined {
  if (model.prompt ? model.prompt === 'compact' : window <= SMALL_WINDOW) return 'compact'
  return model.applyPatch ? 'patch' : undefined
}

function plain(spec: ToolSpec): ToolSpec {
  const [description, ...kept] = PLAIN.get(spec.name) ?? []
  const { properties } = spec.schema
  if (!description || !isObject(properties)) return spec
  const schema = { ...spec.schema, properties: Object.fromEntries(kept.map((name) => [name, properties[name]])) }
  return { name: spec.name, description, schema }
}

/** A tool that the user has `named` is never left out. */
export function toolsFor(outfit: Outfit | undefined, all: readonly ToolSpec[], named: readonly string[]): ToolSpec[] {
  const leftOut = outfit === 'patch' ? [] : outfit === 'compact' ? [APPLY_PATCH, ...EXTRAS] : [APPLY_PATCH]
  const specs = all
    .filter(({ name }) => named.includes(name) || !leftOut.includes(name))
    .map(({ name, description, schema }) => ({ name, description, schema }))
  return outfit === 'compact' ? specs.map(plain) : specs
}
