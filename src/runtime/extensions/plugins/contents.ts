/** What a plugin's folder holds. A part that is broken is named and left out, and the rest stays. */
import { existsSync, realpathSync, statSync } from 'node:fs'
import { join, normalize, resolve } from 'node:path'
import { isObject, type JsonObject } from '../../../core/content'
import { messageOf, UserError } from '../../../core/errors'
import type { Declared, Plugin } from '../../../core/extension'
import { clip, isInside } from '../../../core/text'
import { checkedName, isName, splitId } from '../../../extensions/plugins/names'
import { type Option, parseOptions } from '../../../extensions/plugins/options'
import { entriesOf, readJson } from './state'

export const MANIFEST = '.claude-plugin/plugin.json'

/** A plugin may pick a style and forbid things. It may not allow, redirect or spend. */
const SAFE_SETTINGS = `outputStyle permissions.deny permissions.ask sandbox.filesystem.denyRead
  sandbox.filesystem.denyWrite sandbox.network.deniedDomains`.split(/\s+/)
const COMPONENTS = 'skills commands agents outputStyles hooks mcpServers lspServers'.split(' ')
const DECLARED = [...COMPONENTS, 'settings', 'userConfig', 'dependencies', 'channels', 'chatAdapters']
const ABOUT = '$schema name displayName version description author homepage repository license keywords category tags'

export interface Dependency {
  name: string
  market: string | undefined
  range: string | undefined
}

export interface Contents {
  parts: Omit<Plugin, 'env' | 'expand'>
  version: string | undefined
  description: string | undefined
  /** Its folder of programs. */
  bin: string | undefined
  /** For the gateway: a chat service's name, and its module. */
  adapters: [string, string][]
  settings: Declared[]
  options: Option[]
  dependencies: Dependency[]
  /** What is broken. */
  problems: string[]
  /** What Latigo has no use for. */
  notes: string[]
}

export interface Folder {
  root: string
  /** For when the manifest gives none. */
  name: string
  /** Its marketplace's entry, which can declare what a manifest does. */
  entry?: JsonObject | undefined
  /** How far its links may lead, if further than the root. */
  boundary?: string | undefined
}

/** What of a marketplace's entry counts once the plugin is installed. */
export const declarationsOf = (entry: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(entry).filter(([key]) => [...DECLARED, 'version', 'description'].includes(key)))

const textOr = (value: unknown) => (typeof value === 'string' || typeof value === 'number' ? String(value) : undefined)
const quoted = (value: unknown) => clip(JSON.stringify(value), 100)

function dependencyOf(given: unknown): Dependency | undefined {
  const { name: id, marketplace, version } = isObject(given) ? given : ({ name: given } as JsonObject)
  const { name, market = textOr(marketplace) } = splitId(textOr(id) ?? '')
  return isName(name) && (!market || isName(market)) ? { name, market, range: textOr(version) } : undefined
}

function safePart(given: JsonObject, prefix: string, refused: string[]): JsonObject {
  const kept = Object.entries(given).flatMap(([field, value]) => {
    const key = prefix + field
    if (SAFE_SETTINGS.includes(key)) return [[field, value]]
    if (isObject(value) && SAFE_SETTINGS.some((each) => each.startsWith(`${key}.`)))
      return [[field, safePart(value, `${key}.`, refused)]]
    if (key !== '$schema') refused.push(key)
    return []
  })
  return Object.fromEntries(kept)
}

/** Reads the paths and the JSON that a manifest names, and keeps them inside the plugin. */
function readerOf(root: string, boundary: string, complain: (problem: string) => void) {
  function path(given: unknown, field: string, isOptional = false): string[] {
    const written = typeof given === 'string' ? given.trim().replace(/^\$\{CLAUDE_PLUGIN_ROOT\}/, '.') : undefined
    const found = written && resolve(root, written)
    // Not even to come back in: the folder has one name at the review, and another once it is installed.
    const leaves = /^(\/|\.\.(\/|$))/.test(normalize(written ?? ''))
    if (!found) complain(`"${field}" must hold paths, not ${quoted(given)}`)
    else if (leaves || (existsSync(found) && !isInside(boundary, realpathSync(found))))
      complain(`${written} leads outside the plugin's folder`)
    else if (existsSync(found)) return [found]
    else if (!isOptional) complain(`"${field}" names ${written}, which does not exist`)
    return []
  }
  const usual = (name: string) => path(name, name, true)

  function json(field: string, usualFile: string, given: unknown[], manifest: string): Declared[] {
    const unwrapped = (content: JsonObject) => {
      const inner = content[field]
      return isObject(inner) ? inner : content
    }
    const named = given.filter((each) => !isObject(each)).flatMap((each) => path(each, field))
    const files = [...new Set([...usual(usualFile), ...named])].flatMap((file) => {
      try {
        if (/\.(mcpb|dxt)$/.test(file)) throw new UserError(`Latigo cannot run the server bundle ${file}`)
        return { file, entries: unwrapped(readJson(file) ?? {}) }
      } catch (error) {
        complain(messageOf(error).replace(/\.$/, ''))
        return []
      }
    })
    return [...files, ...given.filter(isObject).map((content) => ({ file: manifest, entries: unwrapped(content) }))]
  }
  return { path, usual, json }
}

/** Throws if there is no plugin to speak of: no folder, a manifest that does not parse, or a bad name. */
export function readContents({ root: given, name, entry = {}, boundary = given }: Folder): Contents {
  const stats = statSync(given, { throwIfNoEntry: false })
  if (!stats) throw new UserError(`There is no folder ${given}.`)
  if (!stats.isDirectory()) throw new UserError(`${given} is not a folder. If it is an archive, unpack it.`)
  const root = realpathSync(given)
  const [problems, notes, refused]: [string[], string[], string[]] = [[], [], []]
  const complain = (problem: string) => void problems.push(problem)
  const { path, usual, json } = readerOf(root, realpathSync(boundary), complain)
  const file = join(root, MANIFEST)
  const found = usual(MANIFEST).length > 0 ? readJson(file) : undefined
  const manifest = found ?? {}

  const declared = (field: string): unknown[] => [manifest[field] ?? [], entry[field] ?? []].flat()
  // Commands can be given by name too, each with a file as its `source`.
  const sourcesIn = (each: unknown) =>
    isObject(each) ? Object.values(each).map((command) => (isObject(command) && command.source) || command) : each
  const named = (field: string) =>
    declared(field)
      .flatMap(sourcesIn)
      .flatMap((each) => path(each, field))
  function pathsOf(field: string, folder: string): string[] {
    // A manifest's skills add to the usual folder. Entries with no manifest can share a folder, and each pick from it.
    const isReplaced = found ? manifest[field] && field !== 'skills' : entry[field]
    return [...new Set([...(isReplaced ? [] : usual(folder)), ...named(field)])]
  }
  const skills = pathsOf('skills', 'skills')
  const parts = {
    name: checkedName(manifest.name ?? name, file),
    root,
    skills: skills.length === 0 && usual('SKILL.md').length > 0 ? [root] : skills,
    commands: pathsOf('commands', 'commands'),
    agents: pathsOf('agents', 'agents'),
    outputStyles: pathsOf('outputStyles', 'output-styles'),
    hooks: json('hooks', 'hooks/hooks.json', declared('hooks'), file),
    mcpServers: json('mcpServers', '.mcp.json', declared('mcpServers'), file),
    lspServers: json('lspServers', '.lsp.json', declared('lspServers'), file),
  }
  const settings = json('settings', 'settings.json', declared('settings'), file).map((each) => ({
    file: each.file,
    entries: safePart(each.entries, '', refused),
  }))
  const dependencies = declared('dependencies').flatMap((each) => {
    const dependency = dependencyOf(each)
    if (!dependency) complain(`the dependency ${quoted(each)} does not name a plugin`)
    return dependency ?? []
  })
  if (!declared('userConfig').every(isObject)) complain('"userConfig" must be an object')
  const options = parseOptions(Object.fromEntries(declared('userConfig').flatMap(entriesOf)), complain)
  if (!declared('chatAdapters').every(isObject)) complain('"chatAdapters" must be an object')
  const adapters = declared('chatAdapters')
    .flatMap(entriesOf)
    .flatMap(([service, module]) => path(module, 'chatAdapters').map((each): [string, string] => [service, each]))
  if (found && !found.name) complain(`its manifest has no "name", so it goes by ${parts.name}`)
  const [bin] = usual('bin')
  if (bin?.includes(':')) complain(`${bin} has a colon in its path, and so cannot be on the PATH`)

  const channels = declared('channels').map((each) => quoted(isObject(each) ? (each.server ?? each) : each))
  const unknown = Object.keys(manifest).filter((key) => ![...ABOUT.split(' '), ...DECLARED].includes(key))
  if (channels.length > 0) notes.push(`Latigo does not run its channels yet (${channels.join(', ')})`)
  if (refused.length > 0) notes.push(`a plugin cannot set ${refused.map(quoted).join(', ')}`)
  if (unknown.length > 0) notes.push(`Latigo ignores ${unknown.map(quoted).join(', ')} in its manifest`)
  if (
    !found &&
    !bin &&
    settings.length === 0 &&
    !Object.values(parts).some((part) => Array.isArray(part) && part.length)
  )
    throw new UserError(`${root} has no ${MANIFEST}, and no skills, commands, hooks or servers.`)
  return {
    parts,
    version: textOr(manifest.version ?? entry.version),
    description: textOr(manifest.description ?? entry.description),
    bin: bin?.includes(':') ? undefined : bin,
    adapters,
    settings,
    options,
    dependencies,
    problems,
    notes,
  }
}
