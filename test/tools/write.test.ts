import { expect, test } from 'bun:test'
import { utimesSync } from 'node:fs'
import { runCalls, scenario } from '../support/scenario'
import { edit, failed, play, read, write } from './file-calls'

const CONTINUE = { args: ['--continue', '--dangerously-skip-permissions'] }

test('a new file gets its folders, and what the model wrote it may write again', async () => {
  const { s, results } = await runCalls(
    [write('a/b/c', 'one'), edit('a/b/c', 'one', 'two'), write('a/b/c', 'three'), write('empty', 'x'), write('d', '')],
    { files: { empty: '' } },
  )
  expect(failed(results)).toEqual(Array(5).fill(false))
  expect(['a/b/c', 'empty', 'd'].map(s.read)).toEqual(['three', 'x', ''])
})

test('a file that was never read is not overwritten, even after an edit', async () => {
  const { s, results } = await runCalls([write('a', 'x'), edit('a', 'one', '1'), write('a', 'y')], {
    files: { a: 'one\ntwo\n' },
  })
  expect(failed(results)).toEqual([true, false, true])
  expect(results[0]!.text).toContain('you have not read it')
  expect(s.read('a')).toBe('1\ntwo\n')
})

test('a look at the first lines is not enough to overwrite a file, but paging to its end is', async () => {
  const { s, results } = await runCalls(
    [read('a', { limit: 1 }), write('a', 'early'), read('a', { offset: 2 }), write('a', 'late')],
    { files: { a: 'one\ntwo\n' } },
  )
  expect(failed(results)).toEqual([false, true, false, false])
  expect(s.read('a')).toBe('late')
})

test('what was read counts after --continue, unless it has changed, and not in a new session', async () => {
  const s = await scenario({ files: { same: 'old\n', changed: 'old\n' } })
  await play(s, [read('same'), read('changed')])
  s.write('changed', 'new\n')

  const results = await play(s, [write('same', 'mine\n'), write('changed', 'mine\n')], CONTINUE)
  expect(failed(results)).toEqual([false, true])
  expect(results[1]!.text).toContain('has changed since you last read it')
  expect(failed(await play(s, [write('same', 'other\n')]))).toEqual([true])
  expect(['same', 'changed'].map(s.read)).toEqual(['mine\n', 'new\n'])
})

test('a touched file is unchanged, and an outside change survives both Edit and Write', async () => {
  const s = await scenario({ files: { touched: 'a\n', changed: 'a\n' } })
  s.script([
    { calls: [read('touched'), read('changed')] },
    () => {
      utimesSync(s.path('touched'), 1, 1)
      s.write('changed', 'a\noutside\n')
      return {
        calls: [edit('touched', 'a', 'b'), write('touched', 'c\n'), edit('changed', 'a', 'b'), write('changed', 'c\n')],
      }
    },
    { text: 'done' },
  ])
  await s.run(['-p', 'go', '--allowedTools', 'Edit,Write'])
  const { results } = s.requests[2]!
  expect(failed(results)).toEqual([false, false, false, true])
  expect(results[0]!.text).not.toContain('had changed')
  expect(results[2]!.text).toContain('had changed since you last read it')
  expect(['touched', 'changed'].map(s.read)).toEqual(['c\n', 'b\noutside\n'])
})

test.each<[string, string, object[], boolean]>([
  ['its last line', 'a\nb\nc\n', [{ offset: 3 }], false],
  ['both ends', 'a\nb\nc\n', [{ limit: 1 }, { offset: 3 }], false],
  ['a clipped line', `${'x'.repeat(10_001)}\n`, [{}], false],
  ['pages that overlap, in any order', 'a\nb\nc\n', [{ offset: 3 }, { limit: 2 }, { offset: 2, limit: 1 }], true],
])('whether reading %s lets a file be replaced', async (_, text, ranges, isReplaced) => {
  const { s } = await runCalls([...ranges.map((range) => read('a', range)), write('a', 'new')], { files: { a: text } })
  expect(s.read('a')).toBe(isReplaced ? 'new' : text)
})

test('pages add up across a resume, but not across a change to the file', async () => {
  const s = await scenario({ files: { same: 'a\nb\n', changed: 'a\nb\n' } })
  await play(s, [read('same', { limit: 1 }), read('changed', { limit: 1 })])
  s.write('changed', 'x\nb\n')
  await play(
    s,
    ['same', 'changed'].flatMap((name) => [read(name, { offset: 2 }), write(name, 'new')]),
    CONTINUE,
  )
  expect(['same', 'changed'].map(s.read)).toEqual(['new', 'x\nb\n'])
})

test("a notebook's last cell is not enough to overwrite it, and all of its cells are", async () => {
  const cells = ['a', 'b'].map((source) => ({ cell_type: 'markdown', source }))
  const name = 'n.ipynb'
  const { results } = await runCalls(
    [read(name, { offset: 2 }), write(name, '{}'), read(name, { limit: 1 }), write(name, '{}')],
    { files: { [name]: JSON.stringify({ cells, nbformat: 4 }) } },
  )
  expect(results[0]!.text).toContain('markdown cell')
  expect(failed(results)).toEqual([false, true, false, false])
})
