// The manual as a Markdown reader sees it.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { marked } from 'marked'

export const ROOT = join(import.meta.dir, '../..')

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
]

export const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8')

/** The tokens of these types, at any depth. */
export function tokensIn(markdown: string, ...types: string[]): any[] {
  const found: unknown[] = []
  marked.walkTokens(marked.lexer(markdown), (token) => {
    if (types.includes(token.type)) found.push(token)
  })
  return found
}

/** The code block that holds `words`, which no other on the page may. */
export function blockWith(page: string, words: string): string {
  const blocks = tokensIn(textOf(page), 'code').filter(({ text }) => text.includes(words))
  if (blocks.length !== 1) throw new Error(`${page} has ${blocks.length} code blocks with "${words}"`)
  return blocks[0].text
}

/** What `check` finds on every page, each with the page's name. */
export const faultsOnAllPages = (check: (markdown: string, page: string) => string[]) =>
  PAGES.flatMap((page) => check(textOf(page), page).map((fault) => `${page}: ${fault}`))
