/** How a tool call looks to hooks. A patch also looks like an Edit or a Write of each file, and a monitor like Bash, so that no guard for those misses it. */
import { isObject, type JsonObject, MONITOR } from '../../../core/content'
import { APPLY_PATCH } from '../../../core/patch'
import type { Request } from '../../../core/permission'
import { diffsIn, type View } from '../../../core/view'
import { locate } from '../../../host/paths'
import type { Plan } from '../../../loop/pipeline'
import { type Operation, parsePatch } from '../../../tools/patch/parse'

export interface Face extends Request {
  /** For an MCP tool. */
  server?: { name: string; source: string | undefined } | undefined
  /** For one file of a patch. */
  part?: { path: string; isRemoved: boolean }
  /** For a monitor's command: the call's own input, given a hook's rewrite of this face. */
  restore?(rewritten: JsonObject): JsonObject
}

type From = Parameters<typeof locate>[1]

/** With an absolute path and its defaults, as Claude Code's hooks expect. */
export function ownFace({ tool, call, input: valid, effects }: Plan, from: From): Face {
  const input = { ...(tool.name === 'Edit' && { replace_all: false }), ...(isObject(valid) ? valid : call.input) }
  const shows = effects.find((effect) => effect.kind === 'question')?.shows
  const paths = Object.entries(input).flatMap(([key, value]) =>
    effects.some((effect) => 'path' in effect) && /^(file|notebook)_path$/.test(key) && typeof value === 'string'
      ? [[key, locate(value, from)]]
      : [],
  )
  const server = tool.server && { name: tool.server.name, source: tool.server.scope }
  return { tool: tool.name, input: { ...input, ...shows, ...Object.fromEntries(paths) }, effects, server }
}

function partsOf(operation: Operation, from: From): Face[] {
  const face = (tool: string, file: string, input: JsonObject, isRemoved = false): Face => {
    const path = locate(file, from)
    return { tool, input: { file_path: path, ...input }, effects: [{ kind: 'write', path }], part: { path, isRemoved } }
  }
  if (operation.kind === 'add') return [face('Write', operation.path, { content: operation.text })]
  if (operation.kind === 'delete') return [face('Write', operation.path, { content: '' }, true)]
  const { path, hunks, moveTo } = operation
  const without = (sign: string) =>
    hunks.flatMap(({ lines }) => lines.flatMap((line) => (line.sign === sign ? [] : line.text))).join('\n')
  const edit = { old_string: without('+'), new_string: without('-'), replace_all: false }
  return [face('Edit', path, edit, !!moveTo), ...(moveTo ? [face('Write', moveTo, { content: edit.new_string })] : [])]
}

/** The faces of a call besides its own. */
export function otherFaces({ tool, call: { input }, effects }: Plan, from: From): Face[] {
  if (tool.name === APPLY_PATCH) return parsePatch(String(input.input)).flatMap((each) => partsOf(each, from))
  if (tool.name !== MONITOR) return []
  const asBash = { command: input.command, description: input.description, run_in_background: true }
  return [{ tool: 'Bash', input: asBash, effects, restore: ({ command }) => ({ ...input, command }) }]
}

/** The `tool_response` for one file of a patch. */
export function partResponse({ tool, input, part }: Face, view: View | undefined): JsonObject {
  const structuredPatch = diffsIn(view).find(({ path }) => path === part?.path)?.hunks ?? []
  const isNew = structuredPatch.every(({ oldLines }) => oldLines === 0)
  const own =
    tool === 'Write'
      ? { type: isNew ? 'create' : 'update', content: input.content }
      : { oldString: input.old_string, newString: input.new_string, replaceAll: false }
  return { filePath: part?.path, structuredPatch, userModified: false, ...own }
}
