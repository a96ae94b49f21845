import { expect, test } from 'bun:test'
import { readFileSync } from 'node:fs'
import Ajv from 'ajv'
import schema from '../../docs/settings.schema.json'
import { generatedDocs } from '../../scripts/settings-docs'

test('the reference and the JSON Schema are what `npm run docs` would write', () => {
  for (const [path, text] of Object.entries(generatedDocs())) {
    // The formatter has its own layout for JSON and tables.
    const meaning = path.endsWith('.json') ? JSON.parse : (page: string) => page.replace(/([ -])\1+/g, '$1')
    expect(meaning(readFileSync(path, 'utf8'))).toEqual(meaning(text))
  }
})

test("the JSON Schema takes good settings and Claude Code's other keys, and refuses wrong values", () => {
  const isValid = new Ajv({ allowUnionTypes: true }).compile(schema)
  expect(isValid({ hooks: {}, env: { A: 1 }, sandbox: { network: { allowedDomains: ['a'] } } })).toBe(true)
  expect(isValid({ permissions: { defaultMode: 'yolo' } })).toBe(false)
  expect(isValid({ sandbox: { network: { httpProxyPort: 0 } } })).toBe(false)
})
