import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { faultsOnAllPages, PAGES, ROOT, textOf, tokensIn } from './pages'

/** As GitHub makes them. A heading that comes again gets a number. */
function anchorsIn(markdown: string): string[] {
  const slugs = tokensIn(markdown, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((each) => each === slug).length
    return earlier ? `${slug}-${earlier}` : slug
  })
}

const linksIn = (markdown: string, page: string) =>
  tokensIn(markdown, 'link', 'image')
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split('#')
      return { href, anchor, file: path ? join(dirname(page), path) : page }
    })

const brokenLinks = (markdown: string, page: string) =>
  linksIn(markdown, page)
    .filter(
      ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !anchorsIn(textOf(file)).includes(anchor)),
    )
    .map(({ href }) => href)

/** A path is the repository's if its first two folders are. Others, such as `src/app.ts`, are a user's. */
const missingFiles = (markdown: string) =>
  tokensIn(markdown, 'codespan')
    .map(({ text }) => text)
    .filter((path) => {
      const folder = /^((?:src|test|bench|scripts)\/[\w-]+\/)[a-z\d./-]+$/.exec(path)?.[1]
      const isToBeWritten = markdown.includes(`as \`${path}\``)
      return folder && existsSync(join(ROOT, folder)) && !isToBeWritten && !existsSync(join(ROOT, path))
    })

test('every link leads to a file, and every anchor to a heading', () => {
  expect(faultsOnAllPages(brokenLinks)).toEqual([])
})

test('every source file that the manual names is there', () => {
  expect(faultsOnAllPages(missingFiles)).toEqual([])
})

test('every page is in the index', () => {
  const index = 'docs/README.md'
  const listed = linksIn(textOf(index), index).map(({ file }) => file)
  expect(PAGES.filter((page) => page !== index && !listed.includes(page))).toEqual([])
})

test('those checks find what is broken, in lists and tables too', () => {
  const page = `[a](cli.md#exit-codes) [b](gone.md) ![c](gone.png) \`src/core/tool.ts\` \`src/core/gone.ts\`

- [d](cli.md#gone)

| Head |
| --- |
| [e](#gone) [f](#input) |`
  expect(brokenLinks(page, 'docs/cli.md')).toEqual(['gone.md', 'gone.png', 'cli.md#gone', '#gone'])
  expect(missingFiles(page)).toEqual(['src/core/gone.ts'])
})
