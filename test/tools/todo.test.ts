import { expect, test } from 'bun:test'
import { call, scenario } from '../support/scenario'

test('the task list needs no permission, and each one replaces the last, across --continue too', async () => {
  const first = [{ content: 'Fix it', status: 'in_progress', activeForm: 'Fixing it' }]
  const second = [
    { content: 'Fix it', status: 'completed' },
    { content: 'Test it', status: 'pending' },
  ]
  const s = await scenario()
  async function save(lists: object[][], ...args: string[]) {
    s.script([{ calls: lists.map((todos) => call('TodoWrite', { todos })) }, { text: 'done' }])
    const { frames } = await s.run(['-p', 'go', '--output-format', 'stream-json', ...args])
    return frames.flatMap((frame) => frame.tool_use_result ?? [])
  }
  expect(await save([first, second])).toEqual([
    { oldTodos: [], newTodos: first },
    { oldTodos: first, newTodos: second },
  ])
  expect(s.requests[1]!.results[1]!.text).toBe('Task list saved: 1 of 2 completed.')
  expect(await save([[]], '--continue')).toEqual([{ oldTodos: second, newTodos: [] }])
})
