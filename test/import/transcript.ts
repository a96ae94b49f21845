// Builds transcripts in Claude Code's shape. Each record hangs from the one before, unless it names its parent.
import { join } from 'node:path'
import { scenario } from '../support/scenario'

export const ID = '0a1b2c3d-1111-4222-8333-444455556666'

export type Row = Record<string, any> | string

export const user = (content: unknown, fields = {}) => ({ type: 'user', message: { role: 'user', content }, ...fields })

const usage = { input_tokens: 100, output_tokens: 10, cache_read_input_tokens: 7, cache_creation_input_tokens: 3 }

export const block = (id: string, part: object, fields = {}) => ({
  type: 'assistant',
  message: { id, role: 'assistant', model: 'claude-sonnet-5-6', content: [part], usage },
  ...fields,
})

export const says = (text: string, fields = {}) => block(`msg_${text}`, { type: 'text', text }, fields)

export const calls = (
  message: string,
  id: string,
  fields = {},
  name = 'Bash',
  input: object = { command: 'touch ran' },
) => block(message, { type: 'tool_use', id, name, input }, fields)

export const result = (id: string, content: unknown, fields = {}) =>
  user([{ type: 'tool_result', tool_use_id: id, content }], fields)

export const attachment = (body: object, fields = {}) => ({ type: 'attachment', attachment: body, ...fields })

export const compaction = (summary: string, before: string, compactMetadata = {}, uuid = 'boundary') => [
  { type: 'system', subtype: 'compact_boundary', uuid, parentUuid: null, logicalParentUuid: before, compactMetadata },
  user(summary, { uuid: `${uuid}-summary`, isCompactSummary: true }),
]

/** A string is a line as it stands. */
export function transcriptText(rows: Row[], cwd: string, sessionId = ID): string {
  let parentUuid = null
  const lines = rows.map((row, index) => {
    if (typeof row === 'string') return row
    const timestamp = new Date(Date.UTC(2025, 0, 1, 0, 0, index)).toISOString()
    const record = { uuid: `u${index}`, parentUuid, isSidechain: false, sessionId, timestamp, cwd, ...row }
    parentUuid = record.uuid
    return JSON.stringify(record)
  })
  return `${lines.join('\n')}\n`
}

export const titled = (customTitle: string) => JSON.stringify({ type: 'custom-title', customTitle, sessionId: ID })

/** A scenario in which Claude Code has stored these rows as a session of the repository. */
export async function withTranscript(rows: Row[], options: Parameters<typeof scenario>[0] = {}) {
  const s = await scenario(options)
  function store(each: Row[], { id = ID, cwd = s.repo } = {}) {
    const path = join(s.home, '.claude/projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), `${id}.jsonl`)
    s.write(path, transcriptText(each, cwd, id))
    return path
  }
  return {
    ...s,
    store,
    transcript: store(rows),
    import: (...args: string[]) => s.run(['sessions', 'import', ...args], { model: false }),
  }
}
