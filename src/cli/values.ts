/** Parsers for the values of flags. */

import { InvalidArgumentError } from 'commander'
import { isObject, isTooDeepJson, type JsonObject } from '../core/content'
import { messageOf } from '../core/errors'
import { TOO_DEEP } from '../core/nesting'
import { isBlank, isUuid, splitList } from '../core/text'

/** Adds to the flag's earlier values. */
export const names = (value: string, earlier: string[] = []): string[] => [...earlier, ...splitList(value)]

/** The same, for a value that may hold commas. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value]

export function positive(value: string): number {
  if (Number(value) > 0 && Number.isFinite(Number(value))) return Number(value)
  throw new InvalidArgumentError('It must be a number above zero.')
}

export function whole(value: string): number {
  if (/^\d{1,15}$/.test(value)) return Number(value)
  throw new InvalidArgumentError('It must be a whole number.')
}

export function wholePositive(value: string): number {
  if (Number.isInteger(Number(value)) && Number(value) > 0) return Number(value)
  throw new InvalidArgumentError('It must be a whole number above zero.')
}

export function schema(value: string): JsonObject {
  if (isTooDeepJson(value)) throw new InvalidArgumentError(`It is ${TOO_DEEP}.`)
  try {
    const parsed: unknown = JSON.parse(value)
    if (isObject(parsed)) return parsed
  } catch (error) {
    throw new InvalidArgumentError(`It must be JSON: ${messageOf(error)}.`)
  }
  throw new InvalidArgumentError('It must be a JSON object.')
}

export function layers(value: string): string[] {
  if (names(value).every((name) => ['user', 'project', 'local'].includes(name))) return names(value)
  throw new InvalidArgumentError('It must list some of user, project and local.')
}

export function uuid(value: string): string {
  if (isUuid(value.toLowerCase())) return value.toLowerCase()
  throw new InvalidArgumentError('It must be a UUID.')
}

export function sessionName(value: string): string {
  if (!isBlank(value) && value.length <= 200 && !/\p{Cc}/u.test(value)) return value.trim().normalize()
  throw new InvalidArgumentError('It must be one line of 1 to 200 characters.')
}

export function command(value: string): string {
  if (value.trim()) return value
  throw new InvalidArgumentError("It must be a command, such as 'npm test'.")
}

export function windowSize(value: string): number | 'auto' {
  const [, digits, unit = ''] = /^([\d.]+)([km]?)$/i.exec(value) ?? []
  const tokens = Number(digits) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1)
  if (value === 'auto') return value
  if (tokens >= 1000) return tokens
  throw new InvalidArgumentError('It must be auto, or at least 1000 tokens, written as 200000 or 200k.')
}
