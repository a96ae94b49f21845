import { describe, expect, test } from 'bun:test'
import type { Call } from '../support/fake/types'
import { call, scenario } from '../support/scenario'
import { AS_JSON, bash, read, write } from './support'

const NUDGE = 'topic="repeating"'
const times = <Item>(length: number, make: (index: number) => Item) => Array.from({ length }, (_, index) => make(index))
const oneByOne = (calls: Call[]) => calls.map((each) => ({ calls: [each] }))

describe('a loop', () => {
  test('gets a nudge after three failures, then a stop that can be resumed', async () => {
    const s = await scenario({ script: [{ calls: [bash('echo "failed in 0.$RANDOM s"; exit 1')], repeat: true }] })
    const run = await s.run(AS_JSON)
    expect(run).toMatchObject({ code: 1, json: { terminal_reason: 'repeating' } })
    expect(s.requests.map(({ userText }) => userText.includes(NUDGE))).toEqual([false, false, false, true, true, true])

    s.script([{ text: 'ok' }])
    expect((await s.run([...AS_JSON, '--continue'])).json.result).toBe('ok')
  })

  test('is seen though each long output is saved under a new name', async () => {
    const s = await scenario({ script: times(6, () => ({ calls: [bash('seq 10000; exit 1')] })) })
    expect((await s.run(AS_JSON)).json.terminal_reason).toBe('repeating')
  })

  test.each([
    ['reads', read('a')],
    ['another failing command', bash('exit 2')],
  ])('is seen through %s in between', async (_, between) => {
    const script = oneByOne(times(8, () => [bash('exit 1'), between]).flat()).map((step) => ({
      ...step,
      optional: true,
    }))
    const s = await scenario({ files: { a: 'apple' }, script })
    expect((await s.run(AS_JSON)).json.terminal_reason).toBe('repeating')
  })
})

describe('honest work goes on without a word', () => {
  const check = bash('echo "1 test failed"; exit 1')
  const edit = (file_path: string, from: number) =>
    call('Edit', { file_path, old_string: `v${from}`, new_string: `v${from + 1}` })
  const files = Object.fromEntries(times(30, (index) => [`f${index}`, 'v0']))

  test.each<[string, Call[][]]>([
    ['similar edits to thirty files', times(30, (index) => [read(`f${index}`), edit(`f${index}`, 0)])],
    ['editing and rerunning a failing test', [[read('f0')], ...times(8, (index) => [edit('f0', index), check])]],
    ['writing new files between runs', times(8, (index) => [write(`new${index}`), check])],
    ['editing through the shell', times(8, (index) => [bash(`echo ${index} > f0`), check])],
    ['editing in commands that fail too', times(8, (index) => [[bash(`echo ${index} > f0; exit 1`)], [check]]).flat()],
    ['a command that gets further each time', times(8, () => [bash('echo >> n; echo "$(wc -l < n) of 9"; exit 1')])],
    ['one reply that repeats itself', [times(8, () => read('missing'))]],
  ])('%s', async (_, replies) => {
    const s = await scenario({ files, script: [...replies.map((calls) => ({ calls })), { text: 'done' }] })
    expect((await s.run(AS_JSON)).json.result).toBe('done')
    expect(s.requests.at(-1)?.text).not.toContain(NUDGE)
  })
})
