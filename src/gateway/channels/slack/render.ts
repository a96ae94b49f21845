/** Markdown as Slack's rich text. Its words are never parsed, so they need no escapes and can mention nobody. */
import type { Outgoing } from '../../../core/channel'
import { type Block, blocksOf, LONGEST_SOURCE, plainOf, type Span, withEntities } from '../common/blocks'

/** A section's limit, and under the size at which `chat.update` is reported to fail. */
const LONGEST_TEXT_BYTES = 3000
/** Slack refuses blocks somewhere past this, and counts their structure too. */
const LONGEST_BLOCKS = 12_000

function inline({ kind, text, styles }: Span) {
  const names = kind === 'code' ? [...styles, kind] : styles
  const style = names.length > 0 && { style: Object.fromEntries(names.map((name) => [name, true])) }
  return kind === 'link' ? { type: 'link', url: text, ...style } : { type: 'text', text, ...style }
}

const elementOf = (block: Block) =>
  block.kind === 'code'
    ? { type: 'rich_text_preformatted', elements: [{ type: 'text', text: block.text }] }
    : { type: block.kind === 'quote' ? 'rich_text_quote' : 'rich_text_section', elements: block.spans.map(inline) }

const richText = (blocks: Block[]) => ({ type: 'rich_text', elements: blocks.map(elementOf) })

export function fits(markdown: string): boolean {
  if (markdown.length > LONGEST_SOURCE) return false
  const blocks = blocksOf(markdown)
  const textFits = Buffer.byteLength(withEntities(plainOf(blocks))) <= LONGEST_TEXT_BYTES
  return textFits && JSON.stringify(richText(blocks)).length <= LONGEST_BLOCKS
}

/** The fields of a message. Its `text` is what a notification shows. */
export function rendered({ text: markdown, buttons = [] }: Outgoing, form: 'rich' | 'plain') {
  const blocks = blocksOf(markdown)
  const text = withEntities(plainOf(blocks))
  const body =
    form === 'rich' ? richText(blocks) : { type: 'section', text: { type: 'plain_text', text, emoji: false } }
  const elements = buttons.map(({ label, value }, at) => ({
    type: 'button',
    action_id: `button-${at}`,
    text: { type: 'plain_text', text: label },
    value,
  }))
  const actions = elements.length > 0 ? [{ type: 'actions', elements }] : []
  return { text, blocks: [body, ...actions], parse: 'none' as const, link_names: false }
}
