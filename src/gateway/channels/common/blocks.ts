/** Reduces Markdown to what every chat service can show: styled text, quotes and code. */
import { Lexer, Marked, type MarkedToken, type Token, type Tokens } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'
import { decoded } from '../../../core/entities'
import { isBlank } from '../../../core/text'

export type Style = 'bold' | 'italic' | 'strike'

export interface Span {
  /** The text of a link is its address. */
  kind: 'text' | 'code' | 'link'
  text: string
  /** Outermost first. */
  styles: Style[]
}

export type Block = { kind: 'text' | 'quote'; spans: Span[] } | { kind: 'code'; text: string; language: string }

/** No longer text is one message, whatever it is rendered to. */
export const LONGEST_SOURCE = 6000
/** The lexer's time grows with the square of a paragraph's marks, so past these it stays as it is written. */
const MOST_MARKS = 200
/** It also recurses for each level of a quote or a list. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){20}/m
const STYLES = { strong: 'bold', em: 'italic', del: 'strike' } as const

class BoundedLexer extends Lexer {
  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if ((source.match(/[*_~[]/g)?.length ?? 0) <= MOST_MARKS) return super.inlineTokens(source, tokens)
    tokens.push({ type: 'escape', raw: source, text: source })
    return tokens
  }
}

const words = (text: string, styles: Style[] = []): Span => ({ kind: 'text', text, styles })
const textOf = (spans: Span[]): string => spans.map(({ text }) => text).join('')

/** The address stays in view, so that no link can pass for another. Other schemes can mention people. */
function link({ href, tokens, raw }: Tokens.Link | Tokens.Image, styles: Style[]): Span[] {
  const isWeb = /^https?:\/\/[^\s<>]+$/.test(href) && URL.canParse(href)
  if (!/^!?\[/.test(raw))
    return [isWeb && raw.includes(href) ? { kind: 'link', text: href, styles } : words(raw, styles)]
  const address: Span = { kind: isWeb ? 'link' : 'text', text: href, styles }
  const label = spansOf(tokens, styles)
  return ['', href].includes(textOf(label)) ? [address] : [...label, words(' (', styles), address, words(')', styles)]
}

function spansOf(tokens: Token[], styles: Style[]): Span[] {
  return (tokens as MarkedToken[]).flatMap((token, at): Span | Span[] => {
    switch (token.type) {
      case 'strong':
      case 'em':
      case 'del': {
        // Far more often code or a range, as in `__init__.py`, `2*3*4` and `1~3, 5~7`.
        const isGlued = token.raw.startsWith('*') && /\w$/.test(tokens[at - 1]?.raw ?? '')
        if (isGlued || /^(__\w+__$|~[^~])/.test(token.raw)) return words(token.raw, styles)
        return spansOf(token.tokens, [...new Set([...styles, STYLES[token.type]])])
      }
      case 'codespan':
        return { kind: 'code', text: token.text, styles }
      case 'link':
      case 'image':
        return link(token, styles)
      case 'escape':
        return words(token.text, styles)
      case 'text':
        return words(decoded(token.raw).toWellFormed(), styles)
      case 'br':
        return words('\n')
      default:
        return words(token.raw, styles)
    }
  })
}

function table({ header, rows }: Tokens.Table): Block {
  const cells = [header, ...rows].map((row) => row.map(({ tokens }) => textOf(spansOf(tokens, []))))
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)))
  const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | '))
  return { kind: 'code', text: lines.map((line) => line.trimEnd()).join('\n'), language: '' }
}

/** Runs neighbours of one kind together, with `gap` between them. */
function joined(blocks: Block[], gap: string): Block[] {
  const result: Block[] = []
  for (const block of blocks) {
    const last = result.at(-1)
    if (block.kind !== 'code' && last?.kind === block.kind) last.spans.push(words(gap), ...block.spans)
    else result.push(block)
  }
  return result
}

function list({ items, ordered, start }: Tokens.List, depth: number): Block[] {
  const lines = items.flatMap(({ tokens, task, checked }, at): Block[] => {
    const box = task ? (checked ? '☑ ' : '☐ ') : ''
    const bullet = words(`${'    '.repeat(depth)}${ordered ? `${Number(start) + at}.` : '•'} ${box}`)
    const [first, ...rest] = blocksIn(tokens, depth + 1)
    if (first?.kind === 'text') return [{ kind: 'text', spans: [bullet, ...first.spans] }, ...rest]
    return [{ kind: 'text', spans: [bullet] }, ...(first ? [first] : []), ...rest]
  })
  return joined(lines, '\n')
}

function blocksIn(tokens: Token[], depth: number): Block[] {
  const unboxed = (inline: Token[] = []) => inline.filter(({ type }) => type !== 'checkbox')
  return (unboxed(tokens) as MarkedToken[]).flatMap((token): Block | Block[] => {
    switch (token.type) {
      case 'space':
        return []
      case 'paragraph':
      case 'text':
      case 'heading':
        return { kind: 'text', spans: spansOf(unboxed(token.tokens), token.type === 'heading' ? ['bold'] : []) }
      case 'code':
        return { kind: 'code', text: token.text, language: /^[\w+#-]{1,20}(?!\S)/.exec(token.lang ?? '')?.[0] ?? '' }
      case 'blockquote':
        return blocksIn(token.tokens, depth).map((block) =>
          block.kind === 'text' ? { ...block, kind: 'quote' } : block,
        )
      case 'list':
        return list(token, depth)
      case 'table':
        return table(token)
      case 'hr':
        return { kind: 'text', spans: [words('———')] }
      default:
        return { kind: 'text', spans: [words(token.raw.trimEnd())] }
    }
  })
}

/** Without empty spans, and with alike neighbours as one, so that an escape cannot hide a mention by splitting it. */
function merged(spans: Span[]): Span[] {
  const result: Span[] = []
  for (const span of spans.filter(({ text }) => text)) {
    const last = result.at(-1)
    if (span.kind === 'text' && last?.kind === 'text' && `${last.styles}` === `${span.styles}`) last.text += span.text
    else result.push({ ...span })
  }
  return result
}

const textIn = (block: Block): string => (block.kind === 'code' ? block.text : textOf(block.spans))

/** Never empty, since every service refuses that. */
export function blocksOf(markdown: string): Block[] {
  const source = markdown.toWellFormed()
  if (TOO_DEEP.test(source)) return [{ kind: 'code', text: source, language: '' }]
  const tokens = new BoundedLexer(new Marked(cjkFriendly()).defaults).lex(source)
  const blocks = blocksIn(tokens, 0).filter((block) => !isBlank(textIn(block)))
  if (blocks.length === 0) return [{ kind: 'text', spans: [words('…')] }]
  return joined(blocks, '\n\n').map((block) =>
    block.kind === 'code' ? block : { ...block, spans: merged(block.spans) },
  )
}

export const plainOf = (blocks: Block[]): string => blocks.map(textIn).join('\n')

/** The three that Telegram's HTML and Slack's text both reserve. */
export const withEntities = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
