/** Markdown in Discord's dialect, which has no tables, one length of fence, and marks of its own. */
import { type Block, blocksOf, LONGEST_SOURCE, type Span, type Style } from '../common/blocks'

const LONGEST_TEXT = 2000
const MARKS = { bold: '**', italic: '*', strike: '~~' }

const escaped = (text: string) => text.replace(/[\\*_~`|<[]|(?<=^ *)[>#-]/gm, '\\$&')
/** Nothing escapes a backtick in code, so a zero-width space parts those that would end it. */
const parted = (text: string, run: RegExp) => text.replace(run, (ticks) => [...ticks].join('\u200B'))

function inline({ kind, text }: Span): string {
  if (kind === 'code') return text.includes('`') ? `\`\` ${parted(text, /`{2,}/g)} \`\`` : `\`${text}\``
  return kind === 'link' ? `<${text}>` : escaped(text)
}

/** A mark stays open over neighbours that share it, since `**a****b**` is not read as two. */
function styled(spans: Span[], depth = 0): string {
  const runs: { style: Style | undefined; spans: Span[] }[] = []
  for (const span of spans) {
    const [last, style] = [runs.at(-1), span.styles[depth]]
    if (last && last.style === style) last.spans.push(span)
    else runs.push({ style, spans: [span] })
  }
  return runs
    .map(({ style, spans }) =>
      style ? MARKS[style] + styled(spans, depth + 1) + MARKS[style] : spans.map(inline).join(''),
    )
    .join('')
}

function textOf(block: Block): string {
  if (block.kind === 'code') return `\`\`\`${block.language}\n${parted(block.text, /`{3,}/g)}\n\`\`\``
  return block.kind === 'quote' ? styled(block.spans).replace(/^/gm, '> ') : styled(block.spans)
}

export const rendered = (markdown: string): string => blocksOf(markdown).map(textOf).join('\n')

export const fits = (markdown: string): boolean =>
  markdown.length <= LONGEST_SOURCE && rendered(markdown).length <= LONGEST_TEXT
