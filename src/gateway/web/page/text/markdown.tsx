/** Markdown as nodes. No HTML is ever parsed, so what looks like a tag stays text. */
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked'
import { type ComponentChild, h } from 'preact'
import { useMemo } from 'preact/hooks'
import { decoded } from '../../../../core/entities'
import { Code, Exact } from './exact'

/** The lexer's time grows with the square of a paragraph's length and marks, so past these text stays plain. */
const MOST = { source: 100_000, paragraph: 8000, marks: 400 }
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){20}/m
const SAFE_SCHEMES = ['https:', 'http:', 'mailto:']

class BoundedLexer extends Lexer {
  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    const marks = source.match(/[*_~`[<]/g)?.length ?? 0
    if (source.length <= MOST.paragraph && marks <= MOST.marks) return super.inlineTokens(source, tokens)
    tokens.push({ type: 'escape', raw: source, text: source })
    return tokens
  }
}

/** An image is a link too, since loading it would tell its host what the address holds. */
function link({ href, raw }: Tokens.Link | Tokens.Image, label: ComponentChild): ComponentChild {
  const url = URL.parse(decoded(href))
  if (!url || !SAFE_SCHEMES.includes(url.protocol)) return raw
  const isNamed = /^!?\[/.test(raw)
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {label}
      {isNamed && <small> ({url.host || url.pathname})</small>}
    </a>
  )
}

function table({ header, rows }: Tokens.Table): ComponentChild {
  const row = (cells: Tokens.TableCell[]) => (
    <tr>{cells.map((cell) => h(cell.header ? 'th' : 'td', { class: cell.align }, nodesOf(cell.tokens)))}</tr>
  )
  return (
    <div class="scrolls">
      <table>
        <thead>{row(header)}</thead>
        <tbody>{rows.map(row)}</tbody>
      </table>
    </div>
  )
}

function nodeOf(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case 'space':
    case 'def':
      return null
    case 'paragraph':
      return <p dir="auto">{nodesOf(token.tokens)}</p>
    case 'heading':
      // The page's own headings come first.
      return h(`h${Math.min(token.depth + 2, 6)}`, null, nodesOf(token.tokens))
    case 'blockquote':
    case 'strong':
    case 'em':
      return h(token.type, null, nodesOf(token.tokens))
    case 'del':
      // Single tildes are far more often ranges or home folders.
      return token.raw.startsWith('~~') ? <del>{nodesOf(token.tokens)}</del> : ['~', nodesOf(token.tokens), '~']
    case 'br':
    case 'hr':
      return h(token.type, null)
    case 'list':
      return token.ordered ? (
        <ol start={Number(token.start)}>{nodesOf(token.items)}</ol>
      ) : (
        <ul>{nodesOf(token.items)}</ul>
      )
    case 'list_item':
      return <li>{nodesOf(token.tokens)}</li>
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ '
    case 'code':
      return <Code text={token.text} />
    case 'codespan':
      return (
        <code>
          <Exact text={token.text} />
        </code>
      )
    case 'table':
      return table(token)
    case 'link':
      return link(token, nodesOf(token.tokens))
    case 'image':
      return link(token, `Image: ${token.text}`)
    case 'escape':
      return token.text
    case 'text':
      return token.tokens ? nodesOf(token.tokens) : decoded(token.raw)
    case 'html':
      return token.block ? <p class="plain">{token.raw.trimEnd()}</p> : token.raw
  }
}

const nodesOf = (tokens: Token[]): ComponentChild[] => (tokens as MarkedToken[]).map(nodeOf)

function blocksOf(source: string): ComponentChild {
  if (source.length > MOST.source || TOO_DEEP.test(source)) return <p class="plain">{source}</p>
  return nodesOf(new BoundedLexer({ gfm: true, breaks: true }).lex(source))
}

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{blocksOf(text)}</div>, [text])
}
