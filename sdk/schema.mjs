/** One way to describe and to check a value, for both kinds of schema. */
/** @import { JsonObject } from './types/messages.mjs' */
/** @import { Schema, StandardSchema } from './types/tools.mjs' */

/** @type {(schema: Schema) => schema is StandardSchema} */
export const isStandard = (schema) => schema?.['~standard'] !== undefined

/** @type {(schema: Schema, owner: string) => JsonObject} */
export function jsonSchemaOf(schema, owner) {
  if (isStandard(schema)) {
    const { jsonSchema } = schema['~standard']
    if (jsonSchema) return jsonSchema.input({ target: 'draft-2020-12' })
    throw new TypeError(`The schema of ${owner} cannot give its JSON Schema. Use zod 4.2 or later, or a JSON Schema.`)
  }
  if (typeof schema !== 'object' || schema === null || Object.values(schema).some((value) => isStandard(Object(value))))
    throw new TypeError(`The schema of ${owner} must be a JSON Schema or a Standard Schema, such as z.object({ … }).`)
  return schema
}

/**
 * The value as the schema makes it, with defaults and transforms.
 * @type {(schema: StandardSchema, value: unknown) => Promise<unknown>}
 */
export async function parse(schema, value) {
  const outcome = await schema['~standard'].validate(value)
  if (!outcome.issues) return outcome.value
  const problems = outcome.issues.map(({ path = [], message }) => {
    const place = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.')
    return place ? `${place}: ${message}` : message
  })
  throw new Error(`The value does not match its schema: ${problems.join('; ')}`)
}

/** @param {JsonObject} schema */
async function compile({ $schema, ...schema }) {
  const isOld = /draft-0/.test(String($schema))
  const Ajv = isOld ? (await import('ajv')).Ajv : (await import('ajv/dist/2020.js')).Ajv2020
  const ajv = new Ajv({ strict: false, allErrors: true, validateFormats: false })
  const isValid = ajv.compile(schema)
  return (/** @type {unknown} */ value) => {
    if (isValid(value)) return value
    throw new Error(`The value does not match its schema: ${ajv.errorsText(isValid.errors, { dataVar: 'input' })}`)
  }
}

/** @type {(schema: Schema) => (value: unknown) => Promise<unknown>} */
export function parserOf(schema) {
  if (isStandard(schema)) return (value) => parse(schema, value)
  /** @type {ReturnType<typeof compile> | undefined} */
  let compiled
  return async (value) => {
    compiled ??= compile(schema)
    return (await compiled)(value)
  }
}
