/** Checks what comes from outside against a shape: settings, requests and a model's JSON. */
import * as z from 'zod/mini'
import en from 'zod/v4/locales/en.js'
import { UserError } from '../core/errors'

/** Of dollars, seconds or the like. */
export const positive = z.number().check(z.gt(0), z.lte(1_000_000))
export const amount = (usual: number) => z._default(positive, usual)

/** `subject` names the value in the error. */
export function checked<Schema extends z.ZodMiniType>(schema: Schema, value: unknown, subject: string) {
  const parsed = schema.safeParse(value, { error: en().localeError })
  if (parsed.success) return parsed.data
  const problems = parsed.error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '))
  throw new UserError(`${subject} is not valid. ${problems.slice(0, 5).join('; ')}.`)
}
