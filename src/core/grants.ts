/** Changes to the permissions, in the JSON that Claude Code's hosts and hooks use. */
import { type JsonObject, lookUp, objectOf } from './content'
import { type Behavior, type Grant, modeNamed, type Scope } from './permission'

const SCOPES: Record<string, Scope> = { userSettings: 'user', projectSettings: 'project', localSettings: 'local' }

const isText = (value: unknown): value is string => typeof value === 'string' && value !== ''

function ruleShape(rule: string): JsonObject {
  const [, toolName, ruleContent] = /^([^(]*)(?:\((.*)\))?$/s.exec(rule) ?? []
  return { toolName, ruleContent }
}

/** A specifier of the wrong type must not fall away, and leave a rule for the whole tool. */
function ruleText({ toolName, ruleContent }: JsonObject): string | undefined {
  if (typeof toolName !== 'string') return undefined
  if (ruleContent === undefined || ruleContent === null) return toolName
  return typeof ruleContent === 'string' ? `${toolName}(${ruleContent})` : undefined
}

export function grantOf(update: JsonObject): Grant | undefined {
  const scope = lookUp(SCOPES, String(update.destination)) ?? 'session'
  const mode = modeNamed(update.mode)
  if (update.type === 'setMode' && mode) return { kind: 'mode', mode }
  const [, verb, kind] = /^(add|remove|replace)(Rules|Directories)$/.exec(String(update.type)) ?? []
  const where = { scope, ...(update.destination === 'cliArg' && { isOfFlags: true as const }) }
  const { directories } = update
  if (kind === 'Directories' && verb !== 'replace' && Array.isArray(directories) && directories.every(isText))
    return {
      kind: 'folders',
      folders: directories,
      ...where,
      ...(verb === 'remove' && { action: verb }),
    }
  if (kind !== 'Rules' || !Array.isArray(update.rules) || !['allow', 'ask', 'deny'].includes(String(update.behavior)))
    return undefined
  const rules = update.rules.map((rule) => ruleText(objectOf(rule)))
  if (!rules.every(isText)) return undefined
  return {
    kind: 'rules',
    behavior: update.behavior as Behavior,
    rules,
    ...where,
    ...((verb === 'remove' || verb === 'replace') && { action: verb }),
  }
}

export const suggestionsShape = (rules: readonly string[]): JsonObject[] =>
  rules.length > 0
    ? [{ type: 'addRules', behavior: 'allow', destination: 'localSettings', rules: rules.map(ruleShape) }]
    : []
