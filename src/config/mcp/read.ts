/** Reads the files that declare MCP servers, without judging their entries. */
import { existsSync, statSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { isObject, type JsonObject, objectOf, parseJson } from '../../core/content'
import { messageOf, refuseVersion, UserError } from '../../core/errors'
import { CLAUDE_STATE, readClaudeState } from '../claude-state'
import { parseJsonObject, repeatedKeys } from '../jsonc'
import { readUserFile } from '../user-file'
import type { Place } from './places'

export const VERSION = 1

export interface Contents extends Place {
  /** The object at the place's path. */
  holder: JsonObject
  servers: JsonObject
  /** Keys that the file has twice, as after a second block was pasted in. */
  repeats?: string[]
  /** Why it could not be read. */
  problem?: string
}

function textOf(file: string): string {
  if (basename(file) === CLAUDE_STATE) return readClaudeState(file)
  // A repository can hold a link to a device, which would be read for ever.
  if (!statSync(file).isFile()) throw new UserError(`Cannot read ${file}: it is not a regular file.`)
  const text = readUserFile(file, 'the MCP file')
  if (text.includes('\uFFFD')) throw new UserError(`${file} is not valid UTF-8. Save it as UTF-8.`)
  return text
}

function readFile(file: string): { json: JsonObject; repeats: string[] } {
  const text = textOf(file)
  const quick = parseJson(text)
  const json = isObject(quick) ? quick : parseJsonObject(text, file)
  if (basename(file) === 'mcp.json' && Number(json.version ?? VERSION) !== VERSION)
    refuseVersion(file, json.version, VERSION)
  // A program writes the state file, which can be very large.
  return { json, repeats: basename(file) === CLAUDE_STATE ? [] : repeatedKeys(text) }
}

/** `isOnlyServers` is for a file that holds nothing else, where a missing wrapper is a slip worth naming. */
function serversIn(holder: JsonObject, file: string, isOnlyServers: boolean): JsonObject {
  const { mcpServers, version, $schema, ...rest } = holder
  if (isObject(mcpServers)) return mcpServers
  if (mcpServers === undefined && !(isOnlyServers && Object.keys(rest).length > 0)) return {}
  throw new UserError(`${file} must hold its servers by name, as in {"mcpServers": {"NAME": {"command": "…"}}}.`)
}

/** Those of the places that exist. */
export function readPlaces(places: readonly Place[]): Contents[] {
  const files = new Map<string, ReturnType<typeof readFile>>()
  return places
    .filter(({ file }) => existsSync(file))
    .map((place) => {
      const { file, path, scope } = place
      try {
        const { json, repeats } = files.get(file) ?? readFile(file)
        files.set(file, { json, repeats })
        const holder = path.reduce((outer, key) => objectOf(outer[key]), json)
        return {
          ...place,
          holder,
          repeats,
          servers: serversIn(holder, file, scope === 'project' || scope === 'managed'),
        }
      } catch (error) {
        return { ...place, holder: {}, servers: {}, problem: messageOf(error) }
      }
    })
}

/** One value of `--mcp-config`. It throws, since the user asked for these servers just now. */
export function readFlag(given: string, cwd: string): { file: string; servers: JsonObject } {
  const isInline = given.trimStart().startsWith('{')
  const file = isInline ? '--mcp-config' : resolve(cwd, given)
  const text = isInline ? given : readUserFile(file, 'the --mcp-config file')
  return { file, servers: serversIn(parseJsonObject(text, file), file, true) }
}
