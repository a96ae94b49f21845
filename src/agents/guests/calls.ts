/** A guest's tool call, as the calls of our own tools that rules and hooks know. */
import { resolve } from 'node:path'
import { type JsonObject, objectOf, objectsIn } from '../../core/content'
import type { Effect, Request } from '../../core/permission'
import { oneLine } from '../../core/text'
import { statPath } from '../../host/paths'
import { commandLine } from '../../host/shell/dialects'

/** For a call that is like none of ours. */
export const GUEST_CALL = 'GuestCall'

/** No rule or mode can answer for it, and the deny rules on the other effects still bind. */
const UNCLEAR: Effect = { kind: 'question' }
const MAX_PATHS = 100

const isText = (value: unknown): value is string => typeof value === 'string' && value !== ''

function commandIn({ command, args = [] }: JsonObject): string | undefined {
  const words = [Array.isArray(command) ? command : [], args].flat()
  if (!words.every((word) => typeof word === 'string')) return undefined
  return [isText(command) ? command : '', commandLine(words)].filter(Boolean).join(' ') || undefined
}

/** A call of several files is one request for each. There is always at least one. */
export function requestsFor(call: JsonObject, cwd: string): Request[] {
  const raw = objectOf(call.rawInput)
  const description = oneLine(isText(call.title) ? call.title : String(call.kind ?? 'a call'), 500)
  const diffs = objectsIn(call.content).filter(({ type }) => type === 'diff')
  const named = [raw.file_path, raw.path, ...[...diffs, ...objectsIn(call.locations)].map(({ path }) => path)]
  const paths = [...new Set(named.filter(isText).map((path) => (path.startsWith('/') ? path : `${cwd}/${path}`)))]
  const unclear = (tool: string, effects: Effect[] = []): Request[] => [
    {
      tool,
      input: {
        description,
        ...(paths.length > 0 && { paths }),
        ...(call.rawInput !== undefined && { input: call.rawInput }),
      },
      effects: [...effects, UNCLEAR],
    },
  ]
  const onPaths = (kind: 'read' | 'write') => paths.map((path) => ({ kind, path }))
  const arePlainFiles =
    paths.length > 0 &&
    paths.length <= MAX_PATHS &&
    !named.some((path) => isText(path) && /^(~|\w+:\/\/)/.test(path)) &&
    !paths.some((path) => statPath(path)?.isDirectory())

  function change(path: string): Request {
    // A file may have a diff for each hunk, and hooks and the user must see them all.
    const hunks = diffs.filter((diff) => resolve(cwd, String(diff.path)) === resolve(path))
    const [oldText, newText] = ['oldText', 'newText'].map((side) => {
      const texts = hunks.map((hunk) => hunk[side]).filter((text) => typeof text === 'string')
      return texts.length > 0 ? texts.join('\n') : undefined
    })
    const effects: Effect[] = [{ kind: 'write', path }]
    if (typeof newText !== 'string') return { tool: 'Edit', input: { file_path: path, description }, effects }
    return typeof oldText === 'string'
      ? { tool: 'Edit', input: { file_path: path, old_string: oldText, new_string: newText }, effects }
      : { tool: 'Write', input: { file_path: path, content: newText }, effects }
  }

  switch (call.kind) {
    case 'execute': {
      const script = commandIn(raw)
      if (!script) return unclear('Bash')
      const folder = resolve(cwd, [raw.cwd, raw.workdir, raw.directory].find(isText) ?? '')
      const effects: Effect[] = [{ kind: 'exec', script, cwd: folder }]
      // Variables can change what any command does.
      if (raw.env) return unclear('Bash', effects)
      return [
        { tool: 'Bash', input: { command: script, description, ...(folder !== cwd && { cwd: folder }) }, effects },
      ]
    }
    case 'read':
    case 'search':
      // Nothing would keep a search of a folder from the files that the rules hide.
      if (!arePlainFiles) return unclear('Read', onPaths('read'))
      return onPaths('read').map((effect) => ({ tool: 'Read', input: { file_path: effect.path }, effects: [effect] }))
    case 'edit':
    case 'delete':
    case 'move':
      return arePlainFiles && (call.kind !== 'move' || paths.length > 1)
        ? paths.map(change)
        : unclear('Edit', onPaths('write'))
    case 'fetch': {
      const host = isText(raw.url) && URL.parse(raw.url)?.hostname
      return host
        ? [{ tool: 'WebFetch', input: { url: raw.url }, effects: [{ kind: 'net', host }] }]
        : unclear('WebFetch')
    }
    default:
      return unclear(GUEST_CALL)
  }
}

export function outputOf({ content, rawOutput }: JsonObject): string {
  const texts = objectsIn(content).map((part) =>
    part.type === 'diff' ? `Changed ${part.path}` : objectOf(part.content).text,
  )
  return texts.filter(isText).join('\n') || (isText(rawOutput) ? rawOutput : (JSON.stringify(rawOutput) ?? ''))
}
