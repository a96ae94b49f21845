/** Bun's streaming HTML parser, which takes time in proportion to its input, whatever that is. */

export const withoutElements = (html: string, selector: string): string =>
  new HTMLRewriter()
    .on(selector, { element: (element) => void element.remove() })
    .onDocument({ comments: (comment) => void comment.remove() })
    .transform(html)

/** The parser leaves them as they are, and the Markdown one knows them all. */
const withoutEntities = (text: string): string =>
  text.replace(/&(#?\w{1,32});?/g, (written, name) => {
    if (!/^#|^nbsp$/.test(name) && !written.endsWith(';')) return written
    const [, character] = /^\|(.*)\|/s.exec(Bun.markdown.render(`|&${name};|`, {})) ?? []
    return character ?? written
  })

/** Each element that `blocks` selects starts a line. */
export function textOfHtml(html: string, blocks: string): string {
  const pieces: string[] = []
  new HTMLRewriter()
    .on(blocks, { element: () => void pieces.push('\n') })
    .onDocument({ text: ({ text }) => void pieces.push(text) })
    .transform(html)
  return withoutEntities(pieces.join(''))
}

export const escapeHtml = (text: string): string => Bun.escapeHTML(text)
