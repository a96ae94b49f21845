import { describe, expect, test } from 'bun:test'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { bash, GO } from '../shell/helpers'
import { call, needs, runCalls, scenario, until } from '../support/scenario'
import { changesIn, file, open, summary } from './helpers'

const write = (file_path: string, content: string) => call('Write', { file_path, content })

test('a command that edits, deletes and creates is logged with both sides, between its start and its result', async () => {
  const { s } = await runCalls([bash('echo new > a; rm b; mkdir -m 750 d; ln -s ../a d/l')], {
    files: { a: 'old\n', b: 'bee', same: 'x' },
  })
  const entries = s.logEntries()
  const at = entries.findIndex(({ kind }) => kind === 'changes')
  expect(entries.slice(at - 1, at + 2)).toMatchObject([
    { kind: 'tool_start', checkpoint: {} },
    { callId: entries[at - 1].callId },
    { kind: 'tool_result' },
  ])
  expect(entries[at].files).toEqual([
    { path: 'a', before: file('old\n'), after: file('new\n') },
    { path: 'b', before: file('bee') },
    { path: 'd', after: { type: 'folder', mode: 0o750 } },
    { path: 'd/l', after: { type: 'link', target: '../a' } },
  ])
  expect(open(s.repo, s.home).load(entries[at].files[1].before)?.toString()).toBe('bee')
})

test('a run that only reads takes no checkpoint, and creates no store', async () => {
  const calls = [call('Read', { file_path: 'a' }), bash('cat a'), call('TodoWrite', { todos: [] })]
  const { s } = await runCalls(calls, { files: { a: 'x' } })
  expect(
    s
      .logEntries()
      .filter(({ kind }) => kind === 'tool_start')
      .map(({ checkpoint }) => checkpoint),
  ).toEqual([undefined, undefined, undefined])
  expect(existsSync(join(s.home, '.latigo/checkpoints'))).toBe(false)
})

test('a command that changes nothing logs nothing, and one that fails logs what it did', async () => {
  const { s } = await runCalls([bash('touch a; cp a b; rm b'), bash('echo x > c; false')], { files: { a: 'x' } })
  expect(changesIn(s).map(summary)).toEqual([['+c']])
})

test('an interrupted command logs what it had done', async () => {
  const s = await scenario({ script: [{ calls: [bash('echo x > a; sleep 60')] }] })
  const latigo = s.start(GO)
  await until(() => existsSync(s.path('a')))
  process.kill(latigo.pid, 'SIGINT')
  await latigo.done
  expect(changesIn(s).map(summary)).toEqual([['+a']])
})

test('after a SIGKILL, another process finds what the call changed', async () => {
  const script = [{ calls: [bash('echo 2 > a'), bash('echo 3 > a; echo x > ../out; touch b; sleep 60')] }]
  const s = await scenario({ files: { a: '1\n' }, script })
  const latigo = s.start(GO)
  await until(() => existsSync(s.path('b')))
  process.kill(latigo.pid, 'SIGKILL')
  await latigo.done
  const checkpoints = open(s.repo, s.home)
  const found = checkpoints.since(s.logEntries().at(-1).checkpoint)
  expect(summary(found)).toEqual([`+${s.path('../out')}`, '~a', '+b'])
  expect(checkpoints.load(file('2\n'))?.toString()).toBe('2\n')
  expect(found.files[1]?.before).toEqual(file('2\n'))
})

test('an edit tool is covered wherever it writes, with the folders that it creates', async () => {
  const calls = [write('x/y/z', '1'), write('node_modules/m/index.js', '2'), write('../out/f', '3'), bash('touch last')]
  const { s } = await runCalls(calls, { files: { 'node_modules/m/package.json': '{}' } })
  expect(changesIn(s).map(summary)).toEqual([
    ['+x', '+x/y', '+x/y/z'],
    ['+node_modules/m/index.js'],
    [`+${s.path('../out')}`, `+${s.path('../out/f')}`],
    ['+last'],
  ])
})

test('a command is covered in added directories, and wherever it plainly writes', async () => {
  const files = { '../lib/a': '1', '../far/d/b': '2', 'node_modules/m/c': '3' }
  const script = 'perl -i -pe s/1/9/ ../lib/a; rm -r ../far/d; echo 4 > node_modules/m/c'
  const { s } = await runCalls([bash(script)], { files, args: ['--add-dir', '../lib'] })
  expect(changesIn(s).map(summary)).toEqual([
    [`-${s.path('../far/d')}`, `-${s.path('../far/d/b')}`, `~${s.path('../lib/a')}`, '~node_modules/m/c'],
  ])
})

describe('between two calls', () => {
  async function runWithPause(first: string, second: ReturnType<typeof call>, meanwhile: (s: any) => unknown) {
    const resume = Promise.withResolvers<void>()
    const paused = { calls: [second], pause: { after: 'mid_call' as const, until: resume.promise } }
    const s = await scenario({ files: { a: '1' }, script: [{ calls: [bash(first)] }, paused, { text: 'done' }] })
    const latigo = s.start(GO)
    await until(() => s.requests.length === 2)
    await meanwhile(s)
    resume.resolve()
    await latigo.done
    return changesIn(s)
  }

  test("a change is the user's, and is what the next call starts from", async () => {
    const changes = await runWithPause('touch b', bash('printf 3 > a'), (s) => {
      s.write('a', '2')
      s.write('mine', 'x')
    })
    expect(changes.map(summary)).toEqual([['+b'], ['~a']])
    expect(changes[1].files[0].before).toEqual(file('2'))
  })

  test("a job's change is logged as uncertain, and an edit beside it only once", async () => {
    const job = '(until [ -e ../go ]; do sleep 0.02; done; touch late; sleep 60) >/dev/null 2>&1 &'
    const changes = await runWithPause(job, write('new', 'x'), (s) => {
      s.write('../go', '')
      return until(() => existsSync(s.path('late')))
    })
    expect(changes.map((each) => [each.uncertain, !!each.callId, summary(each)])).toEqual([
      ['background', false, ['+late']],
      [undefined, true, ['+new']],
    ])
  })
})

test('what a job changed after the last call is logged before the turn ends', async () => {
  const resume = Promise.withResolvers<void>()
  const job = call('Bash', {
    command: 'until [ -e ../go ]; do sleep 0.02; done; touch late; sleep 60',
    run_in_background: true,
  })
  const last = { text: 'all done', pause: { after: 'start' as const, until: resume.promise } }
  const s = await scenario({ script: [{ calls: [job] }, last] })
  const latigo = s.start(GO)
  await until(() => s.requests.length === 2)
  s.write('../go', '')
  await until(() => existsSync(s.path('late')))
  resume.resolve()
  await latigo.done
  expect(changesIn(s)).toMatchObject([{ uncertain: 'background', files: [{ path: 'late' }] }])
  const kinds = s.logEntries().map(({ kind }) => kind)
  expect(kinds.indexOf('changes')).toBeLessThan(kinds.indexOf('turn_end'))
})

describe('the store', () => {
  test('is private, and closed to the model', async () => {
    const s = await scenario({ files: { '.env': 'KEY=1' } })
    const store = join(s.home, '.latigo/checkpoints')
    const calls = [bash('touch a'), call('Read', { file_path: `${store}/store.sqlite` }), bash(`strings ${store}/*`)]
    s.script([{ calls }, { text: 'done' }])
    await s.run(GO)
    for (const result of s.requests[1]?.results.slice(1) ?? ['none'])
      expect(result).toMatchObject({ text: expect.stringContaining('Permission denied') })
    expect([store, `${store}/store.sqlite`].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600])
  })

  test('that cannot be written gives a warning and a gap, and its files do not pass as covered', async () => {
    const { s, run } = await runCalls([bash('echo 2 > a')], {
      files: { a: '1', '../home/.latigo/checkpoints': 'a file' },
    })
    expect(run.stderr).toContain('The checkpoint store in')
    expect(changesIn(s)).toMatchObject([
      {
        files: [{ path: 'a', before: { uncovered: 'the store has no copy of it' } }],
        gaps: [{ path: '.', reason: 'the checkpoint store could not be written' }],
      },
    ])
  })

  test("takes its limits from the user's settings, and none from an untrusted project", async () => {
    const settings = (maxFileMegabytes: number) => JSON.stringify({ checkpoints: { maxFileMegabytes } })
    const files = {
      two: Buffer.alloc(2e6),
      four: Buffer.alloc(4e6),
      '.latigo/settings.json': settings(1),
      '../home/.latigo/settings.json': settings(3),
    }
    const { s } = await runCalls([bash('rm two four')], { files })
    expect(changesIn(s)[0].files.map(({ before }: any) => before.uncovered)).toEqual([
      'it is larger than 3 MB',
      undefined,
    ])
  })
})

needs(
  'bwrap',
  '--dev-bind',
  '/',
  '/',
  'true',
)('in the sandbox, only what the command did is logged, and the store is hidden', async () => {
  const files = { '.env': 'KEY=hunter2', '../home/.latigo/settings.json': '{"sandbox": {"enabled": true}}' }
  const peek = `perl -e 'print for map { open F, $_; <F> } glob "~/.latigo/checkpoints/*"' > a`
  const { s } = await runCalls([bash(peek)], { files })
  expect(changesIn(s).map(summary)).toEqual([['+a']])
  expect(readFileSync(s.path('a'), 'utf8')).toBe('')
})
