import { expect, test } from 'bun:test'
import { call, type Scenario, scenario } from '../support/scenario'
import { openEditor, pick } from './editor'

const READ = call('Read', { file_path: 'a.txt' })
const edit = (old_string: string, new_string: string) => call('Edit', { file_path: 'a.txt', old_string, new_string })

/** An editor with one buffer, which it never reloads, and never saves. */
async function withBuffer(s: Scenario, content: string, writeTextFile = true, args: string[] = []) {
  const buffer = { content }
  const on = {
    'fs/read_text_file': () => buffer,
    'fs/write_text_file': ({ content }: any) => Object.assign(buffer, { content }) && {},
    'session/request_permission': () => pick('allow'),
  }
  const e = await openEditor(s, { args, can: { fs: { readTextFile: true, writeTextFile } }, on })
  return { e, buffer, id: await e.open() }
}

test('Read and Edit see unsaved text, and undo takes back only the edit', async () => {
  const s = await scenario({
    files: { 'a.txt': '\uFEFFone\r\n' },
    script: [{ calls: [READ, edit('typed', 'edited')] }, { text: 'ok' }],
  })
  const { e, buffer, id } = await withBuffer(s, 'one\ntyped\nkept')
  await e.prompt(id, 'go')
  expect(s.requests[1].results[0].text).toContain('2\ttyped')
  expect(s.read('a.txt')).toBe('\uFEFFone\r\nedited\r\nkept\r\n')
  expect(buffer.content).toBe('one\r\nedited\r\nkept\r\n')
  await e.prompt(id, '/undo')
  expect(s.read('a.txt')).toBe('\uFEFFone\r\ntyped\r\nkept\r\n')
  await e.prompt(id, '/redo')
  expect(s.read('a.txt')).toContain('edited')
})

test('Write does not replace what was typed after the file was read', async () => {
  const s = await scenario({ files: { 'a.txt': 'one\n' }, script: [{ calls: [READ] }, { text: 'ok' }] })
  const { e, buffer, id } = await withBuffer(s, 'one\n', true, ['--permission-mode', 'acceptEdits'])
  await e.prompt(id, 'read')
  buffer.content = 'one\ntyped\n'
  s.script([{ calls: [call('Write', { file_path: 'a.txt', content: 'gone' })] }, { text: 'ok' }])
  await e.prompt(id, 'write')
  expect(s.requests[3].results[0].text).toContain('has changed since you last read it')
  expect([s.read('a.txt'), buffer.content]).toEqual(['one\n', 'one\ntyped\n'])
})

test('an editor that cannot be written to keeps its unsaved text', async () => {
  const s = await scenario({ files: { 'a.txt': 'one\n' }, script: [{ calls: [edit('one', 'two')] }, { text: 'ok' }] })
  const { e, id } = await withBuffer(s, 'one\ntyped\n', false)
  await e.prompt(id, 'go')
  expect(s.requests[1].results[0].text).toContain('has unsaved changes')
  expect(s.read('a.txt')).toBe('one\n')
})

test.each([
  ['that is only behind gives way to it', [READ], 'Edited', 'one\nthree\n'],
  ['of unknown age stops the edit', [], 'save or reload', 'one\ntwo\n'],
])("after a command's change, a buffer %s", async (_, first, said, left) => {
  const calls = [...first, call('Bash', { command: 'echo two >> a.txt' }), edit('two', 'three')]
  const s = await scenario({ files: { 'a.txt': 'one\n' }, script: [{ calls }, { text: 'ok' }] })
  const { e, id } = await withBuffer(s, 'one\n')
  await e.prompt(id, 'go')
  expect(s.requests[1].results.at(-1)!.text).toContain(said)
  expect(s.read('a.txt')).toBe(left)
})
