/** One entry of the `providers` setting. An unknown field is refused, since a misspelt address would send code elsewhere. */
import * as z from 'zod/mini'
import { EFFORTS, PROTOCOLS } from '../../core/model'
import { text } from './key'

const price = z.number().check(z.gte(0))

const TRAITS = {
  window: z.int().check(z.gte(1000)),
  maxOutput: z.int().check(z.gte(1)),
  prices: z.strictObject({ input: price, output: price, cacheRead: z.optional(price), cacheWrite: z.optional(price) }),
  thinking: z.enum(['adaptive', 'budget']),
  efforts: z.array(z.enum(EFFORTS)),
  images: z.boolean(),
  toolCalls: z.enum(['native', 'text']),
  applyPatch: z.boolean(),
  prompt: z.enum(['full', 'compact']),
}

const MODEL = z.partial(z.strictObject(TRAITS))

export const PROVIDER = z.partial(
  z.strictObject({
    protocol: z.enum(PROTOCOLS),
    baseUrl: text,
    // Capitals only, so that a pasted key is not taken for a name, and then printed.
    keyVariable: z.string().check(z.regex(/^[A-Z_][A-Z0-9_]{0,63}$/)),
    smallModel: text,
    ...TRAITS,
    models: z.union([z.record(z.string(), MODEL), z.array(text)]),
  }),
)

export const PROVIDER_FIELDS = Object.keys(PROVIDER.shape)

export type ModelSetting = z.output<typeof MODEL>
export type ProviderSetting = z.output<typeof PROVIDER>

type Issue = z.core.$ZodIssue

function complaint(issue: Issue, within: PropertyKey[]): string {
  const path = [...within, ...issue.path]
  const field = path.length > 0 ? `has a "${path.join('.')}" that ` : ''
  switch (issue.code) {
    case 'invalid_union': {
      const deeper = issue.errors.flat().find((each) => each.path.length > 0)
      return deeper ? complaint(deeper, path) : `${field}must be an object, or a list of names`
    }
    case 'unrecognized_keys':
      return `has an unknown field "${[...path, issue.keys[0]].join('.')}"${path.length > 0 ? '' : `; the fields are ${PROVIDER_FIELDS.join(', ')}`}`
    case 'invalid_value':
      return `${field}must be ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}`
    case 'too_small':
      return `${field}must ${issue.origin === 'string' ? 'not be empty' : `be at least ${issue.minimum}`}`
    case 'invalid_format':
      return `${field}must be the name of a variable, and not the key itself: capitals with no $, such as ACME_API_KEY`
    case 'invalid_type':
      return `${field}must be of the type ${issue.expected.replace(/^int$/, 'integer')}`
    default:
      return `${field}is not valid`
  }
}

/** It quotes no value, since people paste keys here. */
export function providerProblem(name: string, value: unknown): string | undefined {
  if (!/^[\w.-]+$/.test(name)) return 'needs a name of letters, digits, dots and dashes'
  const [issue] = PROVIDER.safeParse(value).error?.issues ?? []
  return issue && complaint(issue, [])
}
