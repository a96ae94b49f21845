import * as z from 'zod/mini'

/** Without a slash at its end. */
export const apiUrl = (usual: string) =>
  z.pipe(
    z._default(z.url({ protocol: /^https?$/, error: 'Give an http or https address' }), usual),
    z.transform((url) => url.replace(/\/+$/, '')),
  )

/** The problem never quotes the value. */
export const token = (shape: RegExp, problem: string) => z.string(problem).check(z.trim(), z.regex(shape, problem))
