/** A plugin's `userConfig`: the options that it declares, and the values that the user gave them. */
import { isObject, type JsonObject, objectOf } from '../../core/content'
import type { Env } from '../../core/env'
import { UserError } from '../../core/errors'
import type { Plugin } from '../../core/extension'

export type Value = string | number | boolean | string[]

export interface Option {
  key: string
  type: string
  about: string
  isRequired: boolean
  isSecret: boolean
  /** The rest of its declaration: `default`, `min`, `max`, `multiple` and `options`. */
  limits: JsonObject
}

const TYPES = ['string', 'number', 'boolean', 'directory', 'file']

export function parseOptions(declared: JsonObject, complain: (problem: string) => void): Option[] {
  return Object.entries(declared).flatMap(([key, given]) => {
    const { type = 'string', title, description, required, sensitive, ...limits } = objectOf(given)
    if (!/^[A-Za-z]\w*$/.test(key) || !isObject(given) || !TYPES.includes(String(type))) {
      complain(`the option "${key}" needs a name of letters, digits and underscores, and a type of ${TYPES.join(', ')}`)
      return []
    }
    const about = [title, description].filter((text) => typeof text === 'string').join(': ')
    return { key, type: String(type), about, isRequired: String(required) === 'true', isSecret: !!sensitive, limits }
  })
}

/** From text or from JSON. No message quotes the value, which may be a secret. */
export function checkedValue({ key, type, limits }: Option, given: unknown): Value {
  const refuse = (wanted: string) => new UserError(`The option "${key}" must be ${wanted}.`)
  const { min = -Infinity, max = Infinity, multiple, options } = limits
  const isText = (text: unknown) => typeof text === 'string' && !text.includes('\0')
  if (type === 'boolean') {
    if (!/^(true|false)$/.test(String(given))) throw refuse('true or false')
    return String(given) === 'true'
  }
  if (type === 'number') {
    const number = /^-?\d+(\.\d+)?$/.test(String(given)) ? Number(given) : Number.NaN
    if (number >= Number(min) && number <= Number(max)) return number
    throw refuse(`a number${'min' in limits ? ` from ${min}` : ''}${'max' in limits ? ` up to ${max}` : ''}`)
  }
  if (multiple && Array.isArray(given) && given.every(isText)) return given
  if (!isText(given) && typeof given !== 'number') throw refuse('text')
  if (Array.isArray(options) && !multiple && !options.includes(given)) throw refuse(`one of ${options.join(', ')}`)
  return String(given)
}

/** Undefined if it has neither a value nor a default. */
export function valueIn(given: JsonObject, option: Option): Value | undefined {
  const own = Object.hasOwn(given, option.key) ? given[option.key] : undefined
  const value = [own, option.limits.default].find((each) => (each ?? '') !== '')
  return value === undefined ? undefined : checkedValue(option, value)
}

/** What its processes and its text get. */
export function variablesFor(
  folders: { CLAUDE_PLUGIN_ROOT: string; CLAUDE_PLUGIN_DATA: string },
  options: readonly Option[],
  given: JsonObject,
): Pick<Plugin, 'env' | 'expand'> {
  const values = options.map((option) => ({ ...option, text: valueIn(given, option)?.toString() }))
  const env: Env = {
    ...folders,
    ...Object.fromEntries(
      values.flatMap(({ key, text }) =>
        text === undefined ? [] : [[`CLAUDE_PLUGIN_OPTION_${key.toUpperCase()}`, text]],
      ),
    ),
  }
  // In one pass, so that a value which looks like a placeholder stays as it is.
  const expand = (text: string, withSecrets = false) =>
    text.replace(/\$\{(?:(CLAUDE_PLUGIN_(?:ROOT|DATA))|user_config\.(\w+))\}/g, (whole, folder, name) => {
      if (folder) return env[folder] ?? whole
      const option = values.find(({ key }) => key === name)
      if (!option) return whole
      return option.isSecret && !withSecrets ? `[secret option: ${name}]` : (option.text ?? '')
    })
  return { env, expand }
}
