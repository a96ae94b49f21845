/** One agent's Markdown, as a definition. A limit that is not understood disables the agent, or it would fail open. */

import type { Kind } from '../../../agents/guests/kind'
import { type Frontmatter, parseFrontmatter, splitHeader } from '../../../config/frontmatter'
import { type AgentDefinition, ISOLATIONS } from '../../../core/agent'
import { isObject, type JsonObject } from '../../../core/content'
import { UserError } from '../../../core/errors'
import type { Plugin } from '../../../core/extension'
import { EFFORTS } from '../../../core/model'
import { USER_MODES } from '../../../core/permission'
import { clip, splitList } from '../../../core/text'
import { prefixOf } from '../../../extensions/mcp/names'
import { commandLine } from '../../../host/shell/dialects'
import { toolNamed } from '../../../permissions/rules/parse'

const FIELDS = `name description tools disallowedTools model effort permissionMode maxTurns skills mcpServers memory
  background initialPrompt omitClaudeMd color hooks isolation acp acpEnv`.split(/\s+/)
/** Common, and meant for people. */
const REMARKS = 'version license author tags category metadata'.split(' ')
/** Another program has its own. */
const NOT_FOR_GUESTS = 'model effort skills mcpServers memory initialPrompt omitClaudeMd'.split(' ')
const COLORS = 'red blue green yellow purple orange pink cyan'.split(' ')
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_. -]{0,63}$/u
const TOOL = /^([\w*-]+)\s*(\(.*\))?$/s
/** A limit that has lost its colon, or is indented, and so reads as more of the field above. */
const STRAY_LIMIT = /^(?:\s+(?=[\w-]+\s*[:：=]))?(tools|disallowed[-_]?tools|permission[-_]?mode)\b/gim

const quoted = (text: string) => `"${clip(text, 60)}"`

function oneOf<Word extends string>(header: Frontmatter, key: string, words: readonly Word[], isLimit = false) {
  const written = header.text(key)
  const word = words.find((each) => each.toLowerCase() === written?.toLowerCase())
  if (!written || word) return word
  const problem = `${key} must be ${words.join(' or ')}, not ${quoted(written)}`
  if (isLimit) throw new UserError(problem)
  header.problems.push(`${problem}, and was ignored`)
  return undefined
}

function toolsIn(header: Frontmatter, key: string): string[] {
  return header.list(key, splitList).map((entry) => {
    const [, name] = TOOL.exec(entry) ?? []
    if (!name) throw new UserError(`${key} must be a list such as "Read, Grep", and ${quoted(entry)} is no tool's name`)
    const isKnown = [name, name.toLowerCase()].some((each) => toolNamed(each) !== each)
    if (!isKnown && !/^mcp__|\*|^(Recall|apply_patch)$/.test(name))
      header.problems.push(`${key} names ${name}, which is no tool that Latigo knows`)
    return entry
  })
}

/** A list of names and of mappings, or one mapping. */
function serversIn(header: Frontmatter): NonNullable<AgentDefinition['mcpServers']> {
  const items = [header.structure('mcpServers') ?? header.text('mcpServers')?.split(',') ?? []].flat()
  const named = items.filter((item) => typeof item === 'string').map((name) => name.trim())
  const mappings = items.filter(isObject)
  if (named.length + mappings.length < items.length || named.some((name) => /[[{]|:\s/.test(name))) {
    header.problems.push('mcpServers must list names of servers, or mappings from a name to its entry, and was ignored')
    return { named: [], inline: {} }
  }
  return { named, inline: Object.fromEntries(mappings.flatMap((each) => Object.entries(each))) }
}

/** A server that it asks for comes with all its tools, unless the list picks among them. */
function offeredTools(header: Frontmatter, servers: string[]): string[] | undefined {
  if (!header.has('tools')) return undefined
  const tools = toolsIn(header, 'tools')
  if (tools.length === 0 && !Array.isArray(header.structure('tools')))
    throw new UserError('tools is empty. Write [] for no tools, or leave the line out for all of them')
  const unpicked = servers.map(prefixOf).filter((prefix) => !tools.some((tool) => tool.startsWith(prefix)))
  return [...tools, ...unpicked.map((prefix) => `${prefix}*`)]
}

function refuseLostLimits(text: string, header: Frontmatter): void {
  const misspelt = header.unknown.find((key) => /tool|permission/i.test(key))
  if (misspelt)
    throw new UserError(`an agent has no field ${misspelt}. Its limits are tools, disallowedTools and permissionMode`)
  for (const [, key = ''] of splitHeader(text).header.matchAll(STRAY_LIMIT))
    if (!header.has(key)) throw new UserError(`${key} must start its line, and be followed by a colon`)
  if (header.text('hooks') && !isObject(header.structure('hooks')))
    throw new UserError('hooks is not a valid YAML mapping')
}

function turnsIn(header: Frontmatter): number | undefined {
  const written = header.text('maxTurns')
  if (written && !/^[1-9]\d*$/.test(written))
    throw new UserError(`maxTurns must be a whole number above 0, not ${quoted(written)}`)
  return written ? Number(written) : undefined
}

function guestIn(header: Frontmatter, plugin?: Plugin): Kind['acp'] {
  if (!header.has('acp')) {
    if (header.has('acpEnv')) throw new UserError('it has acpEnv, but no command in acp')
    return undefined
  }
  const expand = (text: string) => plugin?.expand(text) ?? text
  const written = header.structure('acp') ?? header.text('acp')
  const isList = Array.isArray(written) && written.every((word) => typeof word !== 'object')
  // YAML reads 1.10 and 007 as numbers, and forgets how they were spelt.
  const spelt = header.text('acp')?.split(/[\s,[\]]+/)
  const respelt = isList ? written.find((word) => typeof word !== 'string' && !spelt?.includes(`${word}`)) : undefined
  if (respelt !== undefined)
    throw new UserError(`a word in acp would reach the program as ${respelt}. Put it in quotes`)
  const command = isList
    ? commandLine(written.map(String).map(expand))
    : typeof written === 'string' && expand(written).trim()
  if (!command || command.startsWith('['))
    throw new UserError('acp must be a command, such as "latigo acp", or a list of its words')
  const variables = header.list('acpEnv', splitList)
  // What is there may be a key, so it is not shown.
  if (variables.some((name) => !/^[A-Za-z_]\w*$/.test(name)))
    throw new UserError('acpEnv must list the names of variables, without values')
  const idle = NOT_FOR_GUESTS.filter((key) => header.has(key))
  if (idle.length > 0)
    throw new UserError(`another program cannot be given ${idle.join(', ')}. Use its own flags, in acp`)
  return { command, variables }
}

/** Throws with the cause. */
export function readDefinition(text: string, source: string, plugin?: Plugin): Kind {
  const header = parseFrontmatter(text, [...FIELDS, ...REMARKS])
  const { problems, unknown } = header
  const [name, description] = [header.text('name')?.normalize(), header.text('description')]
  if (!name || !description)
    throw new UserError(`it needs a ${name ? 'description' : 'name'}, in a header between two --- lines`)
  if (!NAME.test(name) || name === 'fork')
    throw new UserError(`it cannot be named ${quoted(name)}. Use up to 64 letters, digits, - and _, but not "fork"`)
  const prompt = header.body.trim()
  const acp = guestIn(header, plugin)
  if (!prompt && !acp) throw new UserError('it has no prompt')
  refuseLostLimits(text, header)
  if (unknown.length > 0) problems.push(`Latigo has no field ${unknown.join(', ')}`)

  const model = header.text('model')
  const mode = oneOf(header, 'permissionMode', [...USER_MODES, 'manual'], true)
  const mcpServers = serversIn(header)
  const prefix = plugin ? `plugin:${plugin.name}:` : ''
  const servers = [...mcpServers.named, ...Object.keys(mcpServers.inline).map((each) => prefix + each)]
  return {
    name: plugin ? `${plugin.name}:${name}` : name,
    description,
    source,
    plugin,
    prompt: plugin?.expand(prompt) ?? prompt,
    tools: offeredTools(header, servers),
    disallowedTools: toolsIn(header, 'disallowedTools'),
    model: model === 'inherit' ? undefined : model,
    effort: oneOf(header, 'effort', EFFORTS),
    permissionMode: mode === 'manual' ? 'default' : mode,
    maxTurns: turnsIn(header),
    skills: header.list('skills', splitList),
    mcpServers: servers.length > 0 ? mcpServers : undefined,
    memory: oneOf(header, 'memory', ['user', 'project', 'local']),
    background: header.flag('background', false),
    initialPrompt: header.text('initialPrompt'),
    omitClaudeMd: header.flag('omitClaudeMd', false),
    color: oneOf(header, 'color', COLORS),
    hooks: header.object('hooks'),
    isolation: oneOf(header, 'isolation', ISOLATIONS, true),
    acp,
    problems,
  }
}

/** An entry of `--agents`. JSON is YAML, so one reader serves both. */
export function asMarkdown(name: string, entry: unknown): string {
  if (!isObject(entry)) throw new UserError('it must be an object, with a "description" and a "prompt"')
  const { prompt, ...fields }: JsonObject = { ...entry, name }
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== null)
    .map(
      ([key, value]) => `${key.replace(/[^\w-]|^$/g, '_')}: ${JSON.stringify(value).replace(/[\u2028\u2029]/g, '\\n')}`,
    )
  return ['---', ...lines, '---', typeof prompt === 'string' ? prompt : ''].join('\n')
}
