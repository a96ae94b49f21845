import { expect, test } from 'bun:test'
import { call, runCalls } from '../support/scenario'
import { edit, failed, grep, read } from './file-calls'

test('a bad argument gets one error that names it, and nothing runs', async () => {
  const cases = [
    [call('Read'), 'file_path is required'],
    [read(''), 'file_path must not be empty'],
    [read('a', { limit: 0 }), 'limit must be at least 1'],
    [read('a', { offset: 'top' }), 'offset must be of type number, not "top"'],
    [read('a', { limit: '0' }), 'limit must be at least 1'],
    [read('a', { allow_large: '1' }), 'allow_large must be of type boolean, not "1"'],
    [read('a', { offset: 1.5 }), 'offset must be of type int, not 1.5'],
    [call('Write', { file_path: 'a', content: { b: 1 } }), 'content must be of type string, not {"b":1}'],
    [call('Edit', { file_path: 'a', old_string: 'x', new_string: null }), 'new_string is required'],
    [
      edit('a', 'x', 'y', { replaceAll: true }),
      'replaceAll is not a parameter (they are file_path, old_string, new_string, replace_all)',
    ],
    [grep('x', { output_mode: 'lines' }), 'output_mode must be one of files_with_matches, content, count'],
    [call('Glob', { path: 1 }), 'pattern is required; path must be of type string, not 1'],
    [
      call('TodoWrite', { todos: [{ content: 'a', status: 'done' }] }),
      'todos.0.status must be one of pending, in_progress, completed',
    ],
  ] as const
  const { s, results } = await runCalls(
    cases.map(([call]) => call),
    { files: { a: 'x' } },
  )
  expect(results).toMatchObject(
    cases.map(([{ name }, cause]) => ({
      isError: true,
      text: `<tool_use_error>Invalid input for ${name}: ${cause}.</tool_use_error>`,
    })),
  )
  expect(s.read('a')).toBe('x')
})

test('null stands for an option that is left out, at any depth', async () => {
  const { results } = await runCalls(
    [
      read('a', { offset: null, limit: null, pages: null }),
      call('TodoWrite', { todos: [{ content: 'a', status: 'pending', activeForm: null }] }),
    ],
    { files: { a: 'x' } },
  )
  expect(failed(results)).toEqual([false, false])
  expect(results[0]!.text).toBe('1\tx')
})

test('a quoted number or boolean is taken as one, and text that looks like one stays text', async () => {
  const { s, results } = await runCalls(
    [
      read('a', { offset: '2', limit: '1' }),
      edit('a', '1', 'true', { replace_all: 'false' }),
      edit('a', '1', 'true', { replace_all: 'true' }),
    ],
    { files: { a: '1\nb\n1\n' } },
  )
  expect(results[0]!.text).toStartWith('2\tb\n\n[Partial')
  expect(failed(results)).toEqual([false, true, false])
  expect(s.read('a')).toBe('true\nb\ntrue\n')
})
