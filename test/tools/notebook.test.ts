import { expect, test } from 'bun:test'
import { call, runCalls } from '../support/scenario'
import { failed, read } from './file-calls'
import { png } from './png'

const markdown = (id: string, ...source: string[]) => ({ cell_type: 'markdown', id, metadata: {}, source })
const code = (id: string | undefined, source: string[], outputs: object[] = []) => ({
  cell_type: 'code',
  execution_count: outputs.length > 0 ? 1 : null,
  id,
  metadata: {},
  outputs,
  source,
})
const notebook = (cells: object[], nbformat_minor = 5) =>
  `${JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor }, null, 1)}\n`
const change = (notebook_path: string, input: object) => call('NotebookEdit', { notebook_path, ...input })

const printed = (text: string) => ({ output_type: 'stream', text: [text] })
const PLOT = { output_type: 'display_data', data: { 'image/png': png(4, 3).toString('base64') } }
const [TITLE, RUN] = [markdown('title', '# Title'), code('run', ['x = 1\n', 'print(x)'], [printed('1\n')])]

test('a notebook is read as cells with their ids, outputs, errors and plots', async () => {
  const error = { ename: 'KeyError', evalue: 'k', traceback: ['\x1b[31mline 1\x1b[0m'] }
  const { results } = await runCalls(
    [read('a.ipynb'), read('a.ipynb', { offset: 2, limit: 1 }), read('broken.ipynb')],
    {
      files: {
        'a.ipynb': notebook([TITLE, RUN, code('plot', ['plot()'], [PLOT, error])]),
        'broken.ipynb': '{"cells": [',
      },
    },
  )
  expect(results[0]!.text).toMatch(
    /markdown cell, id title ---\n# Title\s+--- code cell, id run ---\nx = 1\nprint\(x\)/,
  )
  expect(results[0]!.text).toContain('[output]\nKeyError: k\nline 1')
  expect(results[0]!.images).toMatchObject([{ width: 4, height: 3 }])
  expect(results[1]!.text).toMatch(
    /^--- code cell, id run.*\[output\]\n1\s+\[Partial: cells 2-2 of 3\. .* offset 3\.\]$/s,
  )
  expect(results[2]!.text).toBe('1\t{"cells": [')
})

test('one huge cell does not flood the context, and says what is left out', async () => {
  const files = {
    'source.ipynb': notebook([code('a', ['x'.repeat(300_000)])]),
    'prints.ipynb': notebook([code('a', ['train()'], Array(300).fill(printed('y'.repeat(1000))))]),
    'plots.ipynb': notebook([code('a', ['plot()'], Array(30).fill(PLOT))]),
  }
  const { results } = await runCalls(
    Object.keys(files).map((name) => read(name)),
    { files },
  )
  for (const { text } of results) {
    expect(text.length).toBeLessThan(110_000)
    expect(text).toContain('[Partial:')
  }
  expect(results[2]!.images).toHaveLength(10)
})

test('a cell is replaced, inserted or deleted as Jupyter would save it', async () => {
  const NEW = code('NEW', ['a\n', 'b'])
  const insert = { edit_mode: 'insert', new_source: 'a\nb' }
  const cases: [object[], object, object[]][] = [
    [[TITLE, RUN], { cell_id: 'run', new_source: 'y' }, [TITLE, code('run', ['y'])]],
    [[TITLE, RUN], { cell_id: 'run', new_source: 'y', cell_type: 'markdown' }, [TITLE, markdown('run', 'y')]],
    [[TITLE, RUN], { cell_id: 'title', new_source: 'y', cell_type: 'code' }, [code('title', ['y']), RUN]],
    [[TITLE, RUN], insert, [NEW, TITLE, RUN]],
    [[TITLE, RUN], { ...insert, cell_id: 'title' }, [TITLE, NEW, RUN]],
    [[RUN], { ...insert, cell_id: 'run', cell_type: 'markdown' }, [RUN, markdown('NEW', 'a\n', 'b')]],
    [[], insert, [NEW]],
    [[TITLE, RUN], { edit_mode: 'delete', cell_id: 'title' }, [RUN]],
    [[TITLE, RUN], { edit_mode: 'delete', cell_id: 'run' }, [TITLE]],
    [[RUN], { edit_mode: 'delete', cell_id: 'run' }, []],
  ]
  const { s } = await runCalls(
    cases.map(([, input], index) => change(`${index}.ipynb`, input)),
    { files: Object.fromEntries(cases.map(([before], index) => [`${index}.ipynb`, notebook(before)])) },
  )
  for (const [index, [, , after]] of cases.entries())
    expect(s.read(`${index}.ipynb`).replace(/"[0-9a-f]{8}"/, '"NEW"')).toBe(notebook(after))
})

test('replacing a source changes no other byte, even in the same cell', async () => {
  // Parsing and printing this again would change every part of it.
  const metadata = '"metadata": {"z": 1.0, "2": "caf\\u00e9", "1": 12345678901234567890}'
  const saved = (source: string) => notebook([markdown('a', source), RUN]).replaceAll('"metadata": {}', metadata)
  const layouts = [
    saved,
    (source: string) => saved(source).replaceAll('\n', '\r\n'),
    (source: string) => `{"cells": [{"cell_type": "markdown", "id": "a", ${metadata}, "source": ["${source}"]}]}`,
  ]
  const { s } = await runCalls(
    layouts.map((_, index) => change(`${index}.ipynb`, { cell_id: 'a', new_source: 'new' })),
    { files: Object.fromEntries(layouts.map((layout, index) => [`${index}.ipynb`, layout('old')])) },
  )
  expect(layouts.map((_, index) => s.read(`${index}.ipynb`))).toEqual(layouts.map((layout) => layout('new')))
})

test('cells of an old notebook go by position, and the model is told when they move', async () => {
  const old = (...sources: string[]) =>
    notebook(
      sources.map((source) => code(undefined, [source])),
      2,
    )
  const { s, results } = await runCalls(
    [read('a.ipynb'), change('a.ipynb', { edit_mode: 'insert', cell_id: 'cell-0', new_source: 'new' })],
    { files: { 'a.ipynb': old('a', 'b') } },
  )
  expect(results[0]!.text).toContain('id cell-1 ---\nb')
  expect(results[1]!.text).toMatch(/^Inserted cell cell-1 in a\.ipynb\. .*later cells have changed/)
  expect(s.read('a.ipynb')).toBe(old('a', 'new', 'b'))
})

test('a change that cannot be made names the cause, and writes nothing', async () => {
  const files = { 'a.ipynb': notebook([TITLE, RUN]), 'b.ipynb': '{}' }
  const { s, results } = await runCalls(
    [
      change('a.ipynb', { cell_id: 'nope', new_source: 'x' }),
      change('a.ipynb', { edit_mode: 'delete' }),
      change('a.ipynb', { cell_id: 'run' }),
      change('b.ipynb', { cell_id: 'run', new_source: 'x' }),
    ],
    { files },
  )
  expect(failed(results)).toEqual(Array(4).fill(true))
  const causes = ['The ids are: title, run', 'cell_id is required', 'new_source is required', 'not a Jupyter notebook']
  for (const [index, cause] of causes.entries()) expect(results[index]!.text).toContain(cause)
  expect(Object.keys(files).map(s.read)).toEqual(Object.values(files))
})
