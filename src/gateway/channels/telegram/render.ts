/** Markdown as Telegram's HTML, and as plain text for when that is refused. */
import type { MessageEntity } from 'grammy/types'
import { type Block, blocksOf, LONGEST_SOURCE, plainOf, type Span, withEntities } from '../common/blocks'

const LONGEST_TEXT = 4096
/** Telegram drops the formatting past these, which would arm the mentions in it. */
const MOST_ENTITIES = 100
const TAGS = { bold: 'b', italic: 'i', strike: 's' }
/** Telegram finds these by itself, except in code and in links. */
const MENTION = /((?<![\p{L}\p{N}_])@[\w@]+|@[\w@]*$)/u

const code = (text: string) => `<code>${withEntities(text)}</code>`

function inline({ kind, text, styles }: Span): string {
  const styled = (html: string) => styles.reduceRight((rest, style) => `<${TAGS[style]}>${rest}</${TAGS[style]}>`, html)
  if (kind === 'code') return code(text)
  if (kind === 'link')
    return styled(`<a href="${withEntities(text).replaceAll('"', '&quot;')}">${withEntities(text)}</a>`)
  return text
    .split(MENTION)
    .map((part, at) => part && (at % 2 ? code(part) : styled(withEntities(part))))
    .join('')
}

function htmlOf(block: Block): string {
  if (block.kind === 'code') {
    const text = withEntities(block.text)
    return `<pre>${block.language ? `<code class="language-${block.language}">${text}</code>` : text}</pre>`
  }
  const html = block.spans.map(inline).join('')
  return block.kind === 'quote' ? `<blockquote>${html}</blockquote>` : html
}

export interface Rendering {
  text: string
  parse_mode?: 'HTML'
  entities?: MessageEntity[]
}

export const asHtml = (markdown: string): Rendering => ({
  text: blocksOf(markdown).map(htmlOf).join('\n'),
  parse_mode: 'HTML',
})

export function asPlain(markdown: string): Rendering {
  const text = plainOf(blocksOf(markdown))
  return { text, entities: MENTION.test(text) ? [{ type: 'pre', offset: 0, length: text.length }] : [] }
}

export function fits(markdown: string): boolean {
  if (markdown.length > LONGEST_SOURCE) return false
  const blocks = blocksOf(markdown)
  const entities = blocks.flatMap((block) => htmlOf(block).match(/<\//g) ?? [])
  return plainOf(blocks).length <= LONGEST_TEXT && entities.length <= MOST_ENTITIES
}
