import { getDocumentProxy } from 'unpdf'
import { messageOf } from '../../core/errors'
import { clip, count, isBlank } from '../../core/text'
import type { ToolOutput } from '../../core/tool'

const NO_TEXT =
  '(No text: this may be a scan. To see it, turn the page into an image, as with pdftoppm, and read that.)'

function pageRange(pages: string, total: number): [number, number] {
  const [, from, dash, to] = /^\s*(\d+)\s*(?:(-)\s*(\d*))?\s*$/.exec(pages) ?? []
  const [first, last] = [Number(from), dash ? Number(to || total) : Number(from)]
  if (first >= 1 && first <= last && first <= total) return [first, Math.min(last, total)]
  throw new Error(`pages must be like "3" or "1-5", and this PDF has ${count(total, 'page')}; "${pages}" does not fit.`)
}

/** As text, which every model can take. */
export async function readPdf(
  path: string,
  bytes: Uint8Array,
  pages: string | undefined,
  room: number,
): Promise<ToolOutput> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: unknown) => {
    throw new Error(`${path} cannot be opened as a PDF: ${messageOf(error)}`)
  })
  try {
    const [first, last] = pageRange(pages || '1-', pdf.numPages)
    const sections: string[] = []
    for (let number = first, left = room; number <= last; number++) {
      const { items } = await (await pdf.getPage(number)).getTextContent()
      const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('')
      const section = `--- Page ${number} of ${pdf.numPages} ---\n${isBlank(text) ? NO_TEXT : clip(text, room)}`
      left -= section.length
      if (left < 0 && number > first) {
        sections.push(`[Partial: continue with pages "${number}-${last}".]`)
        break
      }
      sections.push(section)
    }
    return {
      content: sections.join('\n\n'),
      details: { type: 'pdf', file: { filePath: path, originalSize: bytes.length, pages: pdf.numPages } },
    }
  } finally {
    await pdf.loadingTask.destroy()
  }
}
