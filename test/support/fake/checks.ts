// The parts that the rules of every protocol are made of.
import { isObject } from './content'
import type { Rule } from './types'

const MAX_BODY_BYTES = 32 * 1024 * 1024

/** The first complaint that `check` has about any item. */
export function firstFault<T>(items: T[], check: (item: T, index: number, all: T[]) => string | false | undefined) {
  return items.map(check).find(Boolean)
}

export const words = (list: string) => list.split(/\s+/)

export const duplicate = <T>(items: T[]) => items.find((item, index) => items.indexOf(item) !== index)

export const extraField = (value: object, allowed: string[]) => Object.keys(value).find((key) => !allowed.includes(key))

export const matches = (value: unknown, pattern: RegExp) => typeof value === 'string' && pattern.test(value)

export const isBlank = (text: unknown) => !matches(text, /\S/)

export function schemaRootFault(schema: any, path: string) {
  if (schema?.type !== 'object') return `${path}: the schema must have type "object" at the top level`
  const union = ['oneOf', 'anyOf', 'allOf'].find((keyword) => keyword in schema)
  return union && `${path}: ${union} is not supported at the top level`
}

export const jsonBody: Rule = ({ body }) => !isObject(body) && 'The request body is not a JSON object'

export const bodySize: Rule = ({ bytes }) =>
  bytes > MAX_BODY_BYTES && { status: 413, message: 'Request exceeds the maximum allowed number of bytes' }

export const wellFormedText: Rule = ({ body }) =>
  hasLoneSurrogate(body) && 'The request body is not valid JSON: a string holds a lone surrogate'

function hasLoneSurrogate(value: unknown): boolean {
  if (typeof value === 'string') return !value.isWellFormed()
  return typeof value === 'object' && value !== null && Object.values(value).some(hasLoneSurrogate)
}
