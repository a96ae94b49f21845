import { appendFileSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { projectFolder } from '../../src/host/app'
import { type scenario, until } from '../support/scenario'

export type World = Awaited<ReturnType<typeof scenario>>

export const sessions = (s: World, args: string[], options: { cwd?: string; stdin?: string } = {}) =>
  s.run(['sessions', ...args], { model: false, ...options })

export const idsOf = ({ json }: { json: any[] }) => json.map(({ session_id }) => session_id)

export const found = async (s: World, query: string, ...flags: string[]) =>
  idsOf(await sessions(s, ['search', '--json', ...flags, '--', query]))

export const projectOf = (s: World, folder = '.') => projectFolder({ HOME: s.home }, s.path(folder))

const text = (value: string) => [{ type: 'text', text: value }]
export const user = (value: string) => ({ kind: 'user', origin: 'owner', content: text(value) })
export const reply = (value: string) => ({ kind: 'assistant', model: 'm', parts: text(value) })
export const toolUse = (name: string, input: object, output: string, more: object = {}) => [
  { kind: 'assistant', model: 'm', parts: [{ type: 'call', id: 'c', name, input }] },
  { kind: 'tool_result', callId: 'c', content: text(output), isError: false, ...more },
]

/** Writes a log by hand, for what a run cannot make or would be slow to. */
export function store(
  s: World,
  facts: object[],
  { folder = '.', daysOld = 0, version = 1, id = crypto.randomUUID() as string } = {},
) {
  const log = join(projectOf(s, folder), `${id}.jsonl`)
  const time = new Date().toISOString()
  let parent: string | null = null
  function append(...more: object[]) {
    for (const fact of more) {
      const entry = { id: crypto.randomUUID(), parent, time, ...fact }
      appendFileSync(log, `${JSON.stringify(entry)}\n`)
      parent = entry.id
    }
  }
  mkdirSync(projectOf(s, folder), { recursive: true })
  writeFileSync(log, `${JSON.stringify({ format: 'latigo-session', version, cwd: s.path(folder), created: time })}\n`)
  append(...facts)
  backdate(log, daysOld)
  return { id, log, append }
}

export function backdate(path: string, days: number) {
  const time = new Date(Date.now() - days * 86_400_000)
  utimesSync(path, time, time)
}

/** Runs one prompt, and returns its session's id. */
export async function converse(s: World, prompt: string, args: string[] = [], cwd = '.'): Promise<string> {
  s.script([{ text: 'ok', breaksPrefix: !args.includes('-c') }])
  return (await s.run(['-p', prompt, '--output-format', 'json', ...args], { cwd })).json.session_id
}

/** A session that has answered one prompt, and stays open. */
export async function holdOpen(s: World, prompt: string) {
  s.script([{ text: 'ok' }])
  const run = s.start(['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'], {
    stdin: 'open',
  })
  run.write({ type: 'user', message: { role: 'user', content: prompt } })
  const id: string = (await run.frame(({ type }) => type === 'result')).session_id
  await until(() => s.logEntries(id).some(({ kind }) => kind === 'turn_end'))
  return id
}

/** The files in Latigo's home whose name or bytes hold this text. */
export const filesHolding = (s: World, needle: string) =>
  readdirSync(join(s.home, '.latigo'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => path.includes(needle) || readFileSync(path).includes(needle))
