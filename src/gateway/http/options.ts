/** The server's keys in `config.json`. */
import * as z from 'zod/mini'

const isOrigin = (text: string) => /^https?:\/\/[^/?#@*]+\/?$/i.test(text) && URL.canParse(text)

const origin = z.pipe(
  z.string().check(z.refine(isOrigin, 'An origin is like https://agent.example.com, with no path and no *')),
  z.transform((text) => new URL(text).origin),
)

export const SERVER_SETTINGS = {
  host: z._default(z.union([z.ipv4(), z.ipv6(), z.literal('localhost')], 'Give an IP address'), '127.0.0.1'),
  origins: z._default(z.array(origin), []),
  requestsPerMinute: z._default(z.int().check(z.gte(1)), 120_000),
  bodySeconds: z._default(z.number().check(z.gt(0), z.lte(100)), 10),
}
