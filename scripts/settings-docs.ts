// Generates docs/settings.schema.json, and all of docs/settings.md that follows its marker.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { fileSchema, KEYS, type Key } from '../src/config/settings/schema'

const MARKER = '<!-- The rest is written by `npm run docs`, from src/config/settings/schema.ts. -->'
const code = (value: unknown) => `\`${value}\``

function typeOf({ schema, shape }: Key): string {
  const json = z.toJSONSchema(schema)
  const types = (json.anyOf ?? [json]).map(({ type }) => type).join(' or ')
  const item = (json.enum ?? (json.const ? [json.const] : undefined))?.map(code).join(', ') ?? types
  return { value: item, list: 'list', map: 'object' }[shape]
}

function beforeTrust({ schema, untrusted, from }: Key): string {
  if (from) return from === 'managed' ? 'managed only' : 'never from a project'
  if (untrusted === 'any') return 'applies'
  const values = untrusted?.filter((value) => schema.safeParse(value).success)
  return values ? `only ${values.map(code).join(', ')}` : 'skipped'
}

/** Each file's path, and what it should hold. */
export function generatedDocs(): Record<string, string> {
  const [page, schema] = ['settings.md', 'settings.schema.json'].map((name) => join(import.meta.dir, '../docs', name))
  const rows = Object.entries(KEYS).map(([name, key]) => [code(name), typeOf(key), beforeTrust(key), key.about])
  const table = [['Key', 'Value', 'From an untrusted folder', 'Meaning'], Array(4).fill('---'), ...rows]
    .map((cells) => `| ${cells.join(' | ')} |\n`)
    .join('')
  const json = { title: 'Latigo settings', ...z.toJSONSchema(fileSchema(), { target: 'draft-7' }) }
  return {
    [page]: `${readFileSync(page, 'utf8').split(MARKER)[0]}${MARKER}\n\n${table}`,
    [schema]: `${JSON.stringify(json, null, 2)}\n`,
  }
}

if (import.meta.main) for (const [path, text] of Object.entries(generatedDocs())) writeFileSync(path, text)
