import * as z from 'zod/mini'
import { formatDuration } from '../../core/text'
import type { Tool, ToolContext } from '../../core/tool'
import { atLeast, defineTool, nonEmpty, optional } from '../../tools/define'
import type { Access } from './download'
import type { Network } from './network'
import { parseUrl } from './url'
import description from './web-fetch.md' with { type: 'text' }

const PART = 25_000
const KEPT_PAGES = 4
const TIMEOUT_MS = 30_000

interface Page {
  url: URL
  code: number
  codeText: string
  bytes: number
  text: string
}

function partOf({ text }: Page, offset: number): string {
  if (offset > 0 && offset >= text.length)
    throw new Error(`offset ${offset} is past the end: the page has ${text.length} characters.`)
  if (offset === 0 && text.length <= PART) return text.trim() || '(The page has no text. It may need scripts to run.)'
  let end = Math.min(offset + PART, text.length)
  if (/[\uDC00-\uDFFF]/.test(text[end] ?? '')) end--
  const next = end < text.length ? `Continue with offset ${end}.` : 'This is the end.'
  return `${text.slice(offset, end)}\n\n[Characters ${offset} to ${end} of ${text.length}. ${next}]`
}

export function webFetch(
  access: Access,
  { network, timeoutMs = TIMEOUT_MS }: { network?: Network; timeoutMs?: number } = {},
): Tool {
  /** So that the parts of a page fit together, even if it changes meanwhile. */
  const kept = new Map<string, Page>()

  async function load(start: URL, { signal, blobs }: ToolContext): Promise<Page> {
    const [{ download }, { readable }, { NETWORK }] = await Promise.all([
      import('./download'),
      import('./content'),
      import('./network'),
    ])
    const timeout = AbortSignal.timeout(timeoutMs)
    const got = await download(start, access, network ?? NETWORK, AbortSignal.any([signal, timeout])).catch((error) => {
      throw timeout.aborted ? new Error(`${start.href} did not arrive within ${formatDuration(timeoutMs)}.`) : error
    })
    const page = { url: got.url, code: got.status, codeText: got.statusText }
    if ('bytes' in got) return { ...page, bytes: got.bytes.length, text: await readable(got, blobs) }
    const text = `It redirects to another host, which needs its own approval. To follow, fetch ${got.movedTo.href}`
    return { ...page, bytes: 0, text }
  }

  return defineTool({
    name: 'WebFetch',
    description,
    input: () => ({
      url: nonEmpty(),
      prompt: optional(z.string(), 'What you want from it. The text is the same either way'),
      offset: optional(atLeast(0), 'In characters'),
    }),
    // With room for a long URL.
    resultLimit: PART + 10_000,
    effects: ({ url }) => [{ kind: 'net', host: parseUrl(url).hostname }],
    async run({ url, offset = 0 }, context) {
      const [start, began] = [parseUrl(url), performance.now()]
      const earlier = offset > 0 ? kept.get(start.href) : undefined
      const page = earlier && access.judge(earlier.url).verdict !== 'deny' ? earlier : await load(start, context)
      kept.delete(start.href)
      if (page.text.length > PART) kept.set(start.href, page)
      for (const old of [...kept.keys()].slice(0, -KEPT_PAGES)) kept.delete(old)

      const { code, codeText, bytes } = page
      const isError = code >= 400
      const result = [
        ...(page.url.href === start.href ? [] : [`Redirected to ${page.url.href}`]),
        ...(isError ? [`The server answered ${code} ${codeText}`.trim()] : []),
        partOf(page, offset),
      ].join('\n\n')
      const durationMs = Math.round(performance.now() - began)
      return { content: result, isError, details: { url, code, codeText, bytes, result, durationMs } }
    },
  })
}
