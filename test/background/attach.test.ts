import { expect, test } from 'bun:test'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { latch } from '../agents/helpers'
import { git } from '../headless/helpers'
import { call, until } from '../support/scenario'
import { openTerminal } from '../support/terminal'
import { approve, occurrences, turn } from '../terminal/helpers'
import { TOUCH, world } from './helpers'

const DONE = { text: 'All made.' }

test('attach answers, prompts and detaches, and resumes the run once it is done', async () => {
  const { s, launch, reach, attach, isQuiet } = await world({
    script: [{ text: ['I will ', 'make it.'], ...TOUCH }, DONE, { text: 'Second reply.' }, { text: 'Third reply.' }],
  })
  const id = await launch('go')
  await reach(id, 'waiting')
  const t = attach(id)
  await t.seeEver('I will make it.')
  await approve(t, 'Run this command?')
  await t.see(DONE.text)
  await t.idle()
  expect(existsSync(s.path('made'))).toBe(true)
  await turn(t, 'more', 'Second reply.')
  expect((await reach(id, 'waiting')).waiting_for).toContain('a prompt')
  await t.press('ctrl+d')
  expect((await t.exited).code).toBe(0)
  expect(t.modes()).toMatchObject({ bracketedPaste: false, cursorVisible: true })
  await reach(id, 'done')
  await isQuiet()

  const again = attach(id, '--model', 'claude-sonnet-5-6')
  await again.seeEver('without the flags')
  await again.seeEver('Second reply.')
  await turn(again, 'again', 'Third reply.')
  expect(s.requests).toHaveLength(4)
})

test('a run in a worktree works there, and attach resumes it there', async () => {
  const { s, launch, reach, attach, isQuiet } = await world({
    files: { 'a.txt': 'one\n' },
    script: [TOUCH, DONE, { calls: [call('Bash', { command: 'ls' })] }, { text: 'Listed.' }],
  })
  for (const args of ['init', 'add .', 'commit -m first']) git(s, ...args.split(' '))
  const id = await launch('go', '--worktree', 'side', '--allowedTools', 'Bash')
  await reach(id, 'done')
  await isQuiet()
  expect(existsSync(s.path('made'))).toBe(false)
  const t = attach(id, '--model', 'claude-sonnet-5-6')
  await t.seeEver(DONE.text)
  await turn(t, 'list', 'Listed.')
  expect(s.requests[3].results[0].text).toContain('made')
})

test('a question outlasts a detach, a killed client and a takeover', async () => {
  const { s, launch, reach, attach } = await world({ script: [{ text: 'I will make it.', ...TOUCH }, DONE] })
  const id = await launch('go')
  const first = attach(id)
  await first.see('Run this command?')
  await first.press('ctrl+z')
  await first.see(`Detached from ${id}`)
  const second = attach(id)
  await second.see('Run this command?')
  second.kill('SIGKILL')
  await second.exited
  const third = attach(id)
  await third.see('Run this command?')
  const fourth = attach(id)
  await third.see('Another terminal has attached')
  expect((await third.exited).code).toBe(0)
  await reach(id, 'waiting')
  expect(existsSync(s.path('made'))).toBe(false)
  await approve(fourth, 'Run this command?')
  await fourth.see(DONE.text)
  for (const text of ['I will make it.', '$ touch made']) expect(occurrences(fourth.all(), text)).toBe(1)
})

test('a reply that is under way is shown whole, and a client that has stopped reading holds up nothing', async () => {
  const [mayGoOn, goOn] = latch()
  const rest = Array.from({ length: 4000 }, (_, at) => `Paragraph ${at} ${'of the reply '.repeat(8)}\n\n`).join('')
  const { s, latigo, launch, attach, isQuiet } = await world({
    script: [{ text: ['The start.\n\n', rest], pause: { after: 'first_delta', until: mayGoOn }, ...TOUCH }, DONE],
  })
  const id = await launch('go', '--allowedTools', 'Bash')
  await until(() => s.requests.length === 1)
  const t = attach(id)
  await t.see('The start.')
  t.kill('SIGSTOP')
  goOn()
  await until(() => s.logEntries().some(({ kind }) => kind === 'turn_end'), 20_000)
  expect((await latigo('stop', id)).code).toBe(0)
  t.kill('SIGCONT')
  await t.see(`${id} has ended (stopped)`)
  expect(t.modes().bracketedPaste).toBe(false)
  await isQuiet()
})

test('a plain terminal answers by number, and an inline one lends itself to the editor', async () => {
  const { s, launch, attach } = await world({ script: [TOUCH, DONE] })
  const id = await launch('go')
  const plain = attach(id, '--plain')
  await plain.see('A number')
  plain.type('1\r')
  await plain.see(DONE.text)
  expect(plain.raw()).not.toContain('\x1b[')
  const t = openTerminal(s, ['attach', id], { model: false, env: { EDITOR: 'test -t 0 && echo from the editor >' } })
  await t.see('❯')
  await t.press('ctrl+g')
  await t.see('❯ from the editor')
})

test('if the run dies, the attached terminal is given back', async () => {
  const { launch, reach, attach } = await world({ script: [TOUCH] })
  const id = await launch('go')
  const t = attach(id)
  await t.see('Run this command?')
  process.kill((await reach(id, 'waiting')).pid, 'SIGKILL')
  expect((await t.exited).code).toBe(1)
  expect(t.all()).toContain(`${id} has ended (died)`)
  expect(t.modes()).toMatchObject({ bracketedPaste: false, cursorVisible: true })
})

test("the agent's commands cannot attach or read the token, and the socket alone answers nothing", async () => {
  const { s, latigo, launch, reach } = await world()
  const [executable] = s.command([], false)
  const [mayTry, letTry] = latch()
  let id = ''
  const folder = () => join(s.home, '.latigo/background', id)
  s.script([
    () => mayTry.then(() => ({ calls: [call('Bash', { command: `${executable} attach ${id}` })] })),
    // A reply each, since a command that fails cancels the calls after it.
    () => ({ calls: [call('Bash', { command: `cat ${folder()}/run.json` })] }),
    () => ({ calls: [call('Read', { file_path: `${folder()}/run.json` })] }),
    TOUCH,
  ])
  id = await launch('go', '--allowedTools', `Bash(${executable} *)`, 'Bash(cat *)', 'Read')
  letTry()
  await reach(id, 'waiting')
  const [attached, ...reads] = [1, 2, 3].map((at) => s.requests[at].results[0])
  expect(attached.text).toContain('Only the user can attach')
  for (const { text } of reads) expect(text).toMatch(/^Permission denied.*holds keys or tokens/)
  for (const line of ['1\n', '{"type":"hello","token":"wrong"}\n{"type":"text","text":"\\r"}\n']) {
    const socket = connect(join(folder(), 'socket'))
    let heard = ''
    socket.on('data', (data) => (heard += data)).write(line)
    await once(socket, 'close')
    expect(heard).toBe('')
  }
  expect((await latigo('attach', id)).stderr).toContain('needs a terminal')
  await reach(id, 'waiting')
  expect(existsSync(s.path('made'))).toBe(false)
})
