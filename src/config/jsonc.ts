import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser'
import { isObject, type JsonObject } from '../core/content'
import { UserError } from '../core/errors'

/** A JSON object that may have comments and trailing commas. `source` names it in errors. */
export function parseJsonObject(text: string, source: string): JsonObject {
  const errors: ParseError[] = []
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [first] = errors
  if (first) {
    const lines = text.slice(0, first.offset).split('\n')
    const problem = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase()
    throw new UserError(
      `${source} is not valid JSON: ${problem} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}.`,
    )
  }
  if (value !== undefined && !isObject(value)) throw new UserError(`${source} must hold a JSON object.`)
  return value ?? {}
}
