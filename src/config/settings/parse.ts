/** One file's text, as a list of valid settings. What is wrong is reported, and the rest applies. */
import * as z from 'zod/mini'
import { isObject, type JsonObject, objectOf } from '../../core/content'
import { UserError } from '../../core/errors'
import { clip } from '../../core/text'
import { parseJsonObject, repeatedKeys } from '../jsonc'
import { providerProblem } from './provider'
import { KEYS, type Key, type KeyName } from './schema'
import { isFromProject, type Source } from './sources'

export interface Setting<Value = unknown> {
  key: KeyName
  /** For an entry of a map. */
  name?: string
  /** For a list, one item. */
  value: Value
  shape: Key['shape']
  source: Source
  /** It could run code, redirect a request or loosen a limit, and comes from the folder. */
  needsTrust: boolean
}

/** Ignoring these would expose what the user meant to hide. */
const UNENFORCEABLE = ['sandbox.credentials']

/** Named apart from unknown keys, so that a misspelt one stands out. */
const CLAUDE_ONLY = new Set(
  'alwaysThinkingEnabled cleanupPeriodDays language spinnerVerbs statusLine.hideVimModeIndicator verbose'.split(' '),
)

const MOVES_HOME = /^(HOME|LATIGO_(HOME|TRUST|CONFIG_DIR)|CLAUDE_CONFIG_DIR|XDG_\w+)$/

export const isKey = (name: string): name is KeyName => Object.hasOwn(KEYS, name)
export const isGroup = (name: string) => Object.keys(KEYS).some((key) => key.startsWith(`${name}.`))

function describeType(schema: z.ZodMiniType): string {
  const json = z.toJSONSchema(schema)
  const choices = json.enum ?? (json.const === undefined ? undefined : [json.const])
  if (choices) return choices.map((choice) => JSON.stringify(choice)).join(' or ')
  const types = json.anyOf?.map(({ type }) => type) ?? (Array.isArray(json.type) ? json.type : undefined)
  if (types) return types.includes('object') ? 'an object, true or false' : 'a string, a number, true or false'
  if (json.maximum !== undefined) return `a whole number from ${json.minimum} to ${json.maximum}`
  return (
    {
      boolean: 'true or false',
      array: 'a list',
      object: 'an object',
      number: `a number of at least ${json.minimum}`,
    }[String(json.type)] ?? 'a non-empty string'
  )
}

/** Why this file may not set this, whether or not its folder is trusted. */
export function objection({ key, name, value, source }: Omit<Setting, 'needsTrust' | 'shape'>): string | undefined {
  const { schema, from }: Key = KEYS[key]
  if (key === 'providers') return providerProblem(name ?? '', value)
  if (!schema.safeParse(value).success) return `must be ${describeType(schema)}, not ${clip(JSON.stringify(value), 60)}`
  if (from === 'managed' && source.layer !== 'managed') return 'counts only in managed settings'
  if (key === 'env' && (!/^[^=\0]+$/.test(name ?? '') || String(value).includes('\0'))) return 'is not a valid variable'
  if (!isFromProject(source)) return undefined
  if (from === 'personal' || (key === 'env' && MOVES_HOME.test(name ?? ''))) return "cannot be set by a project's files"
  return key === 'permissions.defaultMode' && (value === 'auto' || value === 'bypassPermissions')
    ? `cannot be set to ${value} by a project's files`
    : undefined
}

function settingsAt(key: KeyName, given: unknown, source: Source, complain: (problem: string) => void): Setting[] {
  const { shape, untrusted }: Key = KEYS[key]
  if (shape === 'map' && !isObject(given)) complain(`"${key}" must be an object, and was ignored`)
  if (key === 'availableModels' && Array.isArray(given) && given.length === 0)
    complain(`"${key}" is empty, and so limits nothing`)
  // A lone item is taken as a list of one, so that a deny rule without its brackets still binds.
  const items: { name?: string; value: unknown }[] =
    shape === 'map'
      ? Object.entries(objectOf(given)).map(([name, value]) => ({ name, value }))
      : (shape === 'list' ? [given].flat() : [given]).map((value) => ({ value }))

  return items.flatMap((item) => {
    const setting = { key, ...item, shape, source }
    const label = `${shape === 'list' ? 'an item of ' : ''}"${item.name === undefined ? key : `${key}.${item.name}`}"`
    const problem = objection(setting)
    // Without it, requests would go to the provider's usual address.
    if (problem && key === 'providers' && !isFromProject(source))
      throw new UserError(`${source.file}: ${label} ${problem}.`)
    if (problem) complain(`${label} ${problem}, and was ignored`)
    return problem
      ? []
      : { ...setting, needsTrust: isFromProject(source) && untrusted !== 'any' && !untrusted?.includes(item.value) }
  })
}

export function parseSettings(text: string, source: Source, report: (problem: string) => void): Setting[] {
  const complain = (problem: string) => report(`${source.file}: ${problem}.`)
  const [unknown, foreign]: [string[], string[]] = [[], []]
  const walk = (object: JsonObject, prefix: string): Setting[] =>
    Object.entries(object).flatMap(([field, given]) => {
      const name = prefix + field
      if (source.onlyRestricts && !/^permissions(\.(deny|ask))?$/.test(name)) return []
      if (UNENFORCEABLE.includes(name))
        throw new UserError(`${source.file}: Latigo cannot enforce "${name}", and will not run as if it did.`)
      if (given === null || name === '$schema') return []
      if (isKey(name)) return settingsAt(name, given, source, complain)
      if (isGroup(name) && isObject(given)) return walk(given, `${name}.`)
      if (isGroup(name)) complain(`"${name}" must be an object, and was ignored`)
      else if (CLAUDE_ONLY.has(name)) foreign.push(`"${name}"`)
      else unknown.push(`"${name}"`)
      return []
    })
  const settings = walk(parseJsonObject(text, source.file), '')
  for (const repeat of repeatedKeys(text)) complain(`${repeat}, and only the last counts`)
  if (text.includes('\uFFFD')) complain('it is not valid UTF-8, so some characters were lost. Save it as UTF-8')
  if (foreign.length > 0) complain(`Latigo ignores Claude Code's ${foreign.join(', ')}`)
  if (unknown.length > 0) complain(`Latigo has no setting ${unknown.join(', ')}; the rest of the file applies`)
  return settings
}
