/** Emphasis, code and links within one line of text. */
import { Marked, type MarkedToken, type Token } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'
import { decoded } from '../../core/entities'
import { type Line, plainOf, span } from '../text/line'
import type { Style } from '../text/theme'

/** The lexer's time grows with the square of a line's length and of its marks, so past these the line stays plain. */
export const MAX_INLINE = 2000
const MAX_MARKS = 100

const marked = new Marked(cjkFriendly())

function tokensOf(source: string): Token[] {
  if (source.length > MAX_INLINE || (source.match(/[*_~`[<]/g)?.length ?? 0) > MAX_MARKS)
    return [{ type: 'escape', raw: source, text: source }]
  return new marked.Lexer(marked.defaults).inlineTokens(source)
}

/** The address is always in view, so that a link cannot pass for another. */
function link(label: Line, address: string, styles: Style[]): Line {
  const target = span(address, ...styles, 'link')
  const text = plainOf(label)
  if (address === '') return label
  if (text === '' || text === target.text) return [target]
  return [...label, span(' (', 'dim'), target, span(')', 'dim')]
}

/** Marks that are far more often code, as in `__init__.py` and `2*3*4`. */
const isLiteral = ({ raw }: Token, previous: Token | undefined) =>
  /^__\w+__$/.test(raw) || (/^\*+[\w(]/.test(raw) && /[\w)]$/.test(previous?.raw ?? ''))

const spansOf = (tokens: Token[], styles: Style[]): Line =>
  (tokens as MarkedToken[]).flatMap((token, at) => {
    if ((token.type === 'strong' || token.type === 'em') && isLiteral(token, tokens[at - 1])) {
      const mark = span(token.raw.slice(0, token.type === 'em' ? 1 : 2), ...styles)
      return [mark, ...spansOf(token.tokens, styles), mark]
    }
    switch (token.type) {
      case 'strong':
        return spansOf(token.tokens, [...styles, 'bold'])
      case 'em':
        return spansOf(token.tokens, [...styles, 'italic'])
      case 'del':
        // Single tildes are far more often ranges, as in "1~3, 5~7".
        return token.raw.startsWith('~~')
          ? spansOf(token.tokens, [...styles, 'strike'])
          : [span('~', ...styles), ...spansOf(token.tokens, styles), span('~', ...styles)]
      case 'codespan':
        return span(token.text, ...styles, 'code')
      case 'link':
      case 'image':
        return /^!?\[/.test(token.raw)
          ? link(spansOf(token.tokens, styles), decoded(token.href), styles)
          : span(token.text, ...styles, 'link')
      case 'escape':
        return span(token.text, ...styles)
      default:
        return span(decoded(token.raw), ...styles)
    }
  })

export const inline = (source: string, styles: Style[] = []): Line => spansOf(tokensOf(source), styles)

const OPENING = /`|[*~](?! )|(?<![\p{L}\p{N}])_(?! )|\[(?![^[\]]*\])|\]\(/u

/** Whether nothing here waits for a closing mark, so that no later text can change how it looks. */
export const isClosed = (source: string): boolean =>
  tokensOf(source).every(({ type, raw }) => type !== 'text' || !OPENING.test(raw))
