import { expect, test } from 'bun:test'
import { runCalls } from '../support/scenario'
import { failed, read, texts } from './file-calls'

/** A PDF with these lines of text on each page. */
function pdf(pages: string[][]): string {
  const resources = '/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>'
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${3 + index * 2} 0 R`).join(' ')}] >>`,
    ...pages.flatMap((lines, index) => {
      const stream = `BT /F 5 Tf 6 TL 10 780 Td ${lines.map((line) => `(${line}) '`).join(' ')} ET`
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] ${resources} /Contents ${4 + index * 2} 0 R >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ]
    }),
  ]
  let [body, table] = ['%PDF-1.4\n', `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`]
  for (const [index, object] of objects.entries()) {
    table += `${`${body.length}`.padStart(10, '0')} 00000 n \n`
    body += `${index + 1} 0 obj\n${object}\nendobj\n`
  }
  return `${body}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`
}

test('a PDF comes as the text of the pages asked for', async () => {
  const { run, results } = await runCalls(
    [read('a.pdf'), ...['2', '1-2', '2-99', '4', '2-1', 'last'].map((pages) => read('a.pdf', { pages }))],
    { files: { 'a.pdf': pdf([['First', 'page'], ['Second'], []]) } },
  )
  const [one, two] = ['--- Page 1 of 3 ---\nFirst\npage', '--- Page 2 of 3 ---\nSecond']
  expect(results[0]!.text).toStartWith(`${one}\n\n${two}\n\n--- Page 3 of 3 ---\n(No text: this may be a scan.`)
  expect(texts(results).slice(1, 3)).toEqual([two, `${one}\n\n${two}`])
  expect(results[3]!.text).toStartWith(`${two}\n\n--- Page 3`)
  expect(failed(results).slice(4)).toEqual([true, true, true])
  expect(results[4]!.text).toContain('this PDF has 3 pages')
  expect(run.stdout).toBe('done\n')
})

test('a long PDF stops at a page, and names the pages that are left', async () => {
  const { results } = await runCalls([read('a.pdf')], {
    files: { 'a.pdf': pdf(Array(12).fill(Array(100).fill('x'.repeat(119)))) },
  })
  expect(results[0]!.text).toContain('--- Page 8 of 12 ---')
  expect(results[0]!.text).toEndWith('x\n\n[Partial: continue with pages "9-12".]')
})

test('a broken PDF is an error, and text that is only named as one is text', async () => {
  const { run, results } = await runCalls([read('broken.pdf'), read('page.pdf')], {
    files: { 'broken.pdf': pdf([['Lost']]).slice(0, 80), 'page.pdf': 'Not found' },
  })
  expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining('cannot be opened as a PDF') })
  expect(results[1]!.text).toBe('1\tNot found')
  expect(run).toMatchObject({ code: 0, stdout: 'done\n' })
})
