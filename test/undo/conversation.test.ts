import { expect, test } from 'bun:test'
import { deliver, expectRefusal, type Scenario, STREAM_OUTPUT } from '../headless/helpers'
import type { ProtocolName } from '../support/fake/types'
import { protocols, scenario, until } from '../support/scenario'
import { ALLOW, bash, latigo, turn, yes } from './helpers'

const WORDS = ['apples', 'pears', 'plums']
/** The prompts that the model is sent, leaving out what a notice quotes. */
const said = ({ text }: { text: string }) => WORDS.filter((word) => text.includes(`did ${word}`))
const next = (s: Scenario) => turn(s, 'next', [], true)

async function threeTurns(protocol?: ProtocolName) {
  const s = await scenario({ protocol, files: { list: '' } })
  for (const word of WORDS) await turn(s, word, [bash(`echo ${word} >> list`)])
  return s
}

for (const protocol of protocols)
  test(`undo takes back the last turn, tells the model, and keeps the branch in the log (${protocol})`, async () => {
    const s = await threeTurns(protocol)
    const log = s.read(s.logPath())
    await yes(s, 'undo')
    expect(s.read('list')).toBe('apples\npears\n')
    expect(s.read(s.logPath())).toStartWith(log)
    const request = await next(s)
    expect(said(request)).toEqual(['apples', 'pears'])
    expect(request.text).toMatch(/took the conversation back.*\nPut back as they were: list/)
  })

test('undos stack, and redos come back through them in order', async () => {
  const s = await threeTurns()
  const seen = []
  for (const command of ['undo', 'undo', 'undo', 'redo', 'redo', 'undo', 'redo', 'redo']) {
    await yes(s, command)
    seen.push(s.read('list').split('\n').length - 1)
  }
  expect(seen).toEqual([2, 1, 0, 1, 2, 1, 2, 3])
  expectRefusal(await latigo(s, 'redo', '--yes'), 'nothing to redo')
  // The prefix is the one from before the undos, so the cache still serves.
  expect(said(await turn(s, 'next'))).toEqual(WORDS)
})

test('--to goes back to a prompt by the number that --list gives', async () => {
  const s = await threeTurns()
  expect((await latigo(s, 'undo', '--list')).stdout).toMatch(/1 +1 file +apples\n +2 +1 file +pears\n +3 .*plums\n$/)
  expectRefusal(await latigo(s, 'undo', '--to', '4'), 'no prompt 4: the session has 3')
  expect(await yes(s, 'undo', '--to', '2')).toContain('before "pears"\nThe conversation loses 2 prompts')
  expect([s.read('list'), said(await next(s))]).toEqual(['apples\n', ['apples']])
  await yes(s, 'undo', '--to', '1')
  expectRefusal(await latigo(s, 'undo'), 'nothing to undo')
  expect([s.read('list'), said(await next(s))]).toEqual(['', []])
})

test('--files keeps the conversation, and passes over turns that changed nothing', async () => {
  const s = await threeTurns()
  await turn(s, 'a question')
  await yes(s, 'undo', '--files')
  await yes(s, 'undo', '--files')
  expect(s.read('list')).toBe('apples\n')
  const request = await turn(s, 'next')
  expect(said(request)).toEqual(WORDS)
  expect(request.userText).toMatch(/undid your changes to files, from their message "pears" on/)
})

test('--conversation keeps the files, which can still be undone afterwards', async () => {
  const s = await threeTurns()
  await yes(s, 'undo', '--conversation')
  expect(s.read('list')).toBe('apples\npears\nplums\n')
  const request = await next(s)
  expect(said(request)).toEqual(['apples', 'pears'])
  expect(request.text).toMatch(/Not put back.*: list/)
  await yes(s, 'undo', '--files')
  expect(s.read('list')).toBe('apples\npears\n')
})

test('once the conversation has gone on, a redo brings back only the files', async () => {
  const s = await threeTurns()
  await yes(s, 'undo')
  await next(s)
  expect(await yes(s, 'redo')).toContain('The conversation stays')
  expect(s.read('list')).toEndWith('plums\n')
  expect((await turn(s, 'more')).text).toMatch(/did next.*brought it back/s)
})

test('a message that joined a running turn is undone with that turn', async () => {
  const s = await scenario({ files: { list: '' } })
  const joined = Promise.withResolvers<void>()
  const step = (word: string) => ({ calls: [bash(`echo ${word} >> list`)] })
  s.script([() => joined.promise.then(() => step('first')), step('second'), { text: 'done' }])
  const running = s.start(['-p', 'go', '--input-format', 'stream-json', ...STREAM_OUTPUT, ...ALLOW], { stdin: 'open' })
  await until(() => s.requests[0])
  await deliver(running, { type: 'user', message: { content: 'and this' } })
  joined.resolve()
  running.end()
  await running.done
  expect(await yes(s, 'undo')).toContain('loses 2 prompts')
  expect(s.read('list')).toBe('')
})

test('a rewind holds when the entries around its target are lost', async () => {
  const s = await threeTurns()
  await yes(s, 'undo')
  const lines = s.read(s.logPath()).split('\n')
  const prompt = lines.findIndex((line) => line.includes('"text":"plums"'))
  s.write(s.logPath(), lines.toSpliced(prompt - 1, 2, '\0'.repeat(100)).join('\n'))
  const request = await next(s)
  expect(said(request)).toEqual(['apples', 'pears'])
  expect(JSON.stringify(request.body)).not.toContain('plums')
})

test('an undo that was cut short in the log can be redone', async () => {
  const s = await threeTurns()
  await yes(s, 'undo', '--conversation')
  s.write(s.logPath(), s.read(s.logPath()).replace(/(?<="kind":"undo".*\n)[\s\S]*/, ''))
  await yes(s, 'redo')
  expect(said(await turn(s, 'next'))).toEqual(WORDS)
})

test('without a yes, the preview is all that happens', async () => {
  const s = await threeTurns()
  const log = s.read(s.logPath())
  const unanswered = await latigo(s, 'undo')
  expect(unanswered).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') })
  expect(unanswered.stdout).toContain('restore list')
  expect((await s.run(['undo'], { model: false, stdin: 'n\n' })).stdout).toEndWith('Nothing was changed.\n')
  const asking = s.start(['undo'], { model: false, stdin: 'open' })
  await until(() => asking.output.stdout.includes('[y/N]'))
  asking.kill('SIGINT')
  expect((await asking.done).code).toBe(130)
  expect([s.read(s.logPath()), s.read('list')]).toEqual([log, 'apples\npears\nplums\n'])
  await s.run(['undo'], { model: false, stdin: 'Y\n' })
  expect(s.read('list')).toBe('apples\npears\n')
})

test('names and prompts cannot drive the terminal, or forge a line of the preview', async () => {
  const s = await scenario()
  await turn(s, 'go \x1b[2J', [bash(String.raw`touch $'a\e[31m\n  delete  b'`)])
  const preview = await yes(s, 'undo')
  expect(preview).not.toContain('\x1b')
  expect(preview.match(/^ {2}delete/gm)).toHaveLength(1)
})

test('undo says why it cannot run', async () => {
  const s = await scenario({ files: { 'sub/a': '' } })
  expectRefusal(await latigo(s, 'undo'), 'This folder has no sessions')
  expectRefusal(await latigo(s, 'undo', '--session', 'nope'), 'No session has the id "nope"')
  expectRefusal(await latigo(s, 'undo', '--files', '--conversation'), /--files.*--conversation/)
  s.script([{ text: 'a', stall: true }])
  const id = crypto.randomUUID()
  const running = s.start(['-p', 'go', '--session-id', id])
  await until(() => s.requests[0])
  expectRefusal(await latigo(s, 'undo', '--yes'), 'open in another Latigo process')
  running.kill()
  await running.done
  expectRefusal(await s.run(['undo', '--session', id], { model: false, cwd: 'sub' }), `belongs to ${s.repo}`)
})
