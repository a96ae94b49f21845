/** Checks the fields of a host's request. */
import * as z from 'zod/mini'
import type { JsonObject } from '../../core/content'
import { UserError } from '../../core/errors'

export type Serve = (request: JsonObject, signal: AbortSignal) => Promise<JsonObject | undefined>

export const anyObject = z.record(z.string(), z.unknown())

export function fieldsOf<Shape extends z.core.$ZodLooseShape>(request: JsonObject, shape: Shape) {
  const parsed = z.object(shape).safeParse(request)
  if (parsed.success) return parsed.data
  const [issue] = parsed.error.issues
  const kind =
    issue && 'expected' in issue ? `must be of the type ${issue.expected}` : 'has a value that is not allowed'
  throw new UserError(`In the request ${request.subtype}, "${issue?.path.join('.')}" ${kind}.`)
}
