import * as z from 'zod/mini'
import { isObject, type JsonObject, parseJson } from '../core/content'
import { once } from '../core/memoize'
import type { Tool } from '../core/tool'

type Definition<Shape extends z.core.$ZodShape> = Omit<
  Tool<z.output<z.ZodMiniObject<Shape>>>,
  'schema' | 'validate'
> & {
  /** Asked for on first use. A resumed session needs none at its start, where they would take a tenth of the time. */
  input(): Shape
}

/** An optional field, with a note for the model where its name does not say it all. */
export const optional = <Schema extends z.ZodMiniType>(schema: Schema, note?: string): z.ZodMiniOptional<Schema> =>
  note ? z.optional(schema).check(z.describe(note)) : z.optional(schema)

export const nonEmpty = (): z.ZodMiniString => z.string().check(z.minLength(1))

export const atLeast = (least: number): z.ZodMiniInt => z.int().check(z.gte(least))

function explain(issue: z.core.$ZodIssue, fields: string[]): string {
  const field = issue.path.join('.')
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined
        ? `${field} is required`
        : `${field} must be of type ${issue.expected}, not ${JSON.stringify(issue.input).slice(0, 60)}`
    case 'invalid_value':
      return `${field} must be one of ${issue.values.join(', ')}`
    case 'unrecognized_keys':
      return `${issue.keys.join(', ')} is not a parameter (they are ${fields.join(', ')})`
    case 'too_small':
      if (issue.origin === 'array') return `${field} must have at least ${issue.minimum} items`
      return issue.origin === 'string' ? `${field} must not be empty` : `${field} must be at least ${issue.minimum}`
    case 'too_big':
      return `${field} must ${issue.origin === 'array' ? `have at most ${issue.maximum} items` : `be at most ${issue.maximum}`}`
    default:
      return `${field} is not valid`
  }
}

/** Many models write null for an option that they do not want. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls)
  if (!isObject(value)) return value
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  )
}

/** Small models quote numbers and booleans. Only the exact spelling counts, so a rule about the input reads the same. */
function unquote(input: unknown, issue: z.core.$ZodIssue): void {
  if (issue.code !== 'invalid_type' || typeof issue.input !== 'string') return
  const value = parseJson(issue.input)
  const isMeant = (typeof value === 'number' || typeof value === 'boolean') && typeof value === issue.expected
  if (!isMeant || String(value) !== issue.input) return
  const holder = issue.path.slice(0, -1).reduce((outer, key) => Reflect.get(outer, key), input as object)
  Reflect.set(holder, issue.path.at(-1) ?? '', value)
}

function schemaOf(parser: z.ZodMiniObject): JsonObject {
  const { $schema, ...schema } = z.toJSONSchema(parser, {
    // Bounds and strictness would cost tokens in every request, and `validate` reports them.
    override({ jsonSchema }) {
      for (const key of ['minimum', 'maximum', 'minLength', 'additionalProperties'] as const) delete jsonSchema[key]
    },
  })
  return schema
}

/** A built-in tool, whose schema and validation come from one zod shape. */
export function defineTool<Shape extends z.core.$ZodShape>({ input, description, ...tool }: Definition<Shape>): Tool {
  // Strict, because a misspelt option that is silently dropped changes what the call does.
  const parser = once(() => z.strictObject(input()))
  const schema = once(() => schemaOf(parser()))
  const defined: Tool<z.output<z.ZodMiniObject<Shape>>> = {
    ...tool,
    description: description.trim(),
    // Computed on use: a resumed session sends its stored schemas.
    get schema() {
      return schema()
    },
    validate(given: JsonObject) {
      const copy = withoutNulls(given)
      const parse = () => parser().safeParse(copy, { reportInput: true })
      for (const issue of parse().error?.issues ?? []) unquote(copy, issue)
      const parsed = parse()
      if (parsed.success) return parsed.data as z.output<z.ZodMiniObject<Shape>>
      throw new Error(
        `Invalid input for ${tool.name}: ${parsed.error.issues.map((issue) => explain(issue, Object.keys(parser().shape))).join('; ')}.`,
      )
    },
  }
  return defined
}
