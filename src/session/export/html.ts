/** A transcript as one page that runs nothing and fetches nothing. */
import { escapeHtml } from '../../host/html'
import { markdownToHtml } from '../../host/markdown'
import type { Block, CallBlock, Transcript } from '../transcript'
import { STYLE } from './style'

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
const DIFF_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' }
const FORMATTING = /^(p|h[1-6]|[uo]l|li|pre|code|em|strong|del|blockquote|table|thead|tbody|t[rhd]|br|hr)$/

/** Markup that `html` built, as against a string, which is always text. */
interface Markup {
  markup: string
}
type Piece = Markup | string | number | undefined | Piece[]

function written(piece: Piece): string {
  if (Array.isArray(piece)) return piece.map(written).join('')
  if (typeof piece === 'object') return piece.markup
  return escapeHtml(String(piece ?? ''))
}

const html = (strings: TemplateStringsArray, ...pieces: Piece[]): Markup => ({
  markup: strings.map((string, index) => string + written(pieces[index])).join(''),
})

/** A reply's Markdown gives formatting alone. Links and images become their words and their address. */
const prose = (text: string): Markup => ({
  markup: markdownToHtml(text)
    .replace(/<img src="([^"]*)" alt="([^"]*)"[^>]*>/g, '$2 ($1)')
    .replace(/<a href="([^"]*)"[^>]*>(.*?)<\/a>/gs, '$2 ($1)')
    .replace(/<(\/?)(\w+)( start="\d+")?[^>]*>/g, (_, slash, name, start = '') =>
      FORMATTING.test(name) ? `<${slash}${name}${start}>` : '',
    ),
})

const diffLine = (line: string) => html`<span class="${DIFF_CLASSES[line.charAt(0)] ?? 'same'}">${line}\n</span>`

const call = ({ tool, subject, input, decision, trouble, output, diffs = [], changed }: CallBlock) => html`
<section class="call">
<details><summary><b>${tool}</b> <code>${subject}</code> ${trouble && html`<span class="trouble">${trouble}</span>`}</summary>
${input && html`<pre>\n${input}</pre>`}${output && html`<pre>\n${output}</pre>`}</details>
${decision && html`<p><span class="${decision.verdict}">${decision.verdict === 'allow' ? 'Allowed' : 'Denied'}</span> ${decision.reason}</p>`}
${diffs.map((diff) => html`<pre class="diff"><span class="hunk">${diff.path}\n</span>${diff.lines.map(diffLine)}</pre>`)}
${changed.map((line) => html`<p>${line}</p>`)}
</section>`

function section(block: Block): Markup {
  switch (block.type) {
    case 'prompt':
      return html`\n<section class="prompt" id="prompt-${block.number}"><h2>Prompt ${block.number} <time>${block.time}</time></h2><p>${block.text}</p></section>`
    case 'reply':
      return html`\n<section class="reply">${prose(block.text)}</section>`
    case 'note':
      return html`\n<p class="note">${block.text}</p>`
    case 'receipt':
      return html`\n<section class="receipt"><h2>Receipt</h2>${block.lines.map((line) => html`<p>${line}</p>`)}</section>`
    case 'call':
      return call(block)
  }
}

export const toHtml = ({ title, facts, blocks }: Transcript): string =>
  html`<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${{ markup: POLICY }}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${{ markup: STYLE }}</style>
</head>
<body>
<header><h1>${title}</h1><dl>${facts.map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl></header>
<main>${blocks.map(section)}
</main>
</body>
</html>
`.markup
