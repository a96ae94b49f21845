import { type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser'
import { isObject, type JsonObject } from '../core/content'
import { UserError } from '../core/errors'
import { TOO_DEEP, withinNesting } from '../core/nesting'

/** A JSON object that may have comments and trailing commas. `source` names it in errors. */
export function parseJsonObject(text: string, source: string): JsonObject {
  const errors: ParseError[] = []
  const value: unknown = withinNesting(
    () => parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }),
    () => new UserError(`${source} is ${TOO_DEEP}.`),
  )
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

/** A parser keeps only the last of two like keys, and the first may hold the deny rules. */
export function repeatedKeys(text: string): string[] {
  const open: Set<string>[] = []
  const repeats: string[] = []
  visit(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(name, _offset, _length, line) {
      if (open.at(-1)?.has(name)) repeats.push(`"${name}" appears again at line ${line + 1}`)
      open.at(-1)?.add(name)
    },
  })
  return repeats
}
