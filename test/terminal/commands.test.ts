import { expect, test } from 'bun:test'
import { spawnSync } from 'node:child_process'
import { call, needs, scenario } from '../support/scenario'
import { openTerminal } from '../support/terminal'
import { bash, DONE, held, opened, turn } from './helpers'

const ALL =
  'help model effort config permissions sandbox add-dir plan status doctor context cost compact memory undo redo rewind branch rename export copy tasks theme clear exit diff explain btw resume'

test('/help lists every command, and a mistyped one is not sent to the model', async () => {
  const { s, t } = await opened()
  await t.say('/help')
  await t.see('ctrl+d')
  for (const name of ALL.split(' ')) expect(t.all()).toContain(`  /${name} `)
  await t.say('/zzz')
  await t.see('There is no command /zzz')
  expect(s.requests).toEqual([])
})

needs('git')('the footer follows the model, the context, the cost and the branch', async () => {
  const { s, t } = await opened({ script: [{ ...DONE, usage: { input: 250_000, output: 0 } }] })
  spawnSync('git', ['init', '-b', 'trunk'], { cwd: s.repo, env: s.env })
  await t.say('/model')
  await t.see(/❯ \d\. .*sonnet.* ✓/i)
  await t.press('escape')
  await t.say('/model opus')
  await t.say('/effort low')
  await turn(t, 'go')
  await t.see('opus-5-6 low · default mode · sandbox off · 25% context · $1.00 · trunk')
  await t.say('/context')
  await t.see(/×{5}\n\n█ system prompt/)
  expect(t.styleAt('█ system')).not.toEqual(t.styleAt('▓ tools'))
})

test('statusLine gets the session as JSON, and keeps its colours but no other code', async () => {
  const command = String.raw`cat >../input; printf '\033[32mGREEN\033[0m \033]0;title\007\033[2Jplain\nsecond'`
  const { s, t } = await opened({ settings: { statusLine: { type: 'command', command, padding: 2 } } })
  await t.see(/ {2}GREEN plain *\n {2}second/)
  expect(JSON.parse(s.read('../input'))).toMatchObject({
    cwd: s.repo,
    model: { id: 'claude-sonnet-5-6' },
    cost: { total_cost_usd: 0 },
  })
  expect([t.styleAt('GREEN').colour, t.raw().includes('title'), t.raw().includes('\x1b[2J')]).toEqual([2, false, false])
  await t.say('/config statusLine.command echo broke >&2; exit 1')
  await t.see('statusLine failed: broke')
})

test('a refreshInterval that is too long for a timer does not overflow it', async () => {
  const statusLine = { type: 'command', command: 'echo MINE', refreshInterval: 99_999_999 }
  const { t } = await opened({ settings: { statusLine }, script: [DONE] })
  await t.see('MINE')
  await t.say('go')
  await t.see(DONE.text)
  expect(t.raw()).not.toContain('Overflow')
})

test('/diff keeps, reverts and comments hunk by hunk, and remembers what is left', async () => {
  const filler = (mark: string) => `${mark}\n${'.\n'.repeat(10)}`
  const { s, t } = await opened({
    args: ['--dangerously-skip-permissions'],
    files: { 'a.txt': ['one', 'two', 'three', 'four'].map(filler).join('') },
    script: [{ calls: [bash('upper=$(tr a-z A-Z <a.txt); echo "$upper" >a.txt')] }, DONE, { text: 'Understood.' }],
  })
  await turn(t, 'go')
  await t.say('/diff')
  for (const [word, key] of [
    ['ONE', 'k'],
    ['TWO', 'r'],
    ['THREE', 'c'],
  ] as const) {
    await t.see(new RegExp(`a.txt \\(\\d of 4\\).*\\+ ${word}`, 's'))
    await t.press(key)
    if (key !== 'r') continue
    await t.see('2. Revert it')
    await t.press('2')
  }
  await t.see('❯ c. Comment')
  t.type('too loud\r')
  await t.see('+ FOUR')
  await t.press('escape')
  await t.see('Understood.')
  expect(t.all()).toContain('Reviewed 3 changes and reverted 1. 1 left')
  expect(s.read('a.txt')).toBe(['ONE', 'two', 'THREE', 'FOUR'].map(filler).join(''))
  expect(s.requests[2]?.userText).toMatch(/revert.*TWO.*THREE.*too loud/s)
  await t.press('ctrl+d')
  await t.exited

  const again = openTerminal(s, ['--continue'])
  await again.see('default mode')
  await again.say('/diff')
  await again.see(/a.txt \(1 of 1\).*\+ FOUR/s)
})

test.each([
  ['2', 'NEW', false],
  ['3', 'old', true],
])('/undo option %s takes back only its half', async (key, content, remembers) => {
  const { s, t } = await opened({
    args: ['--dangerously-skip-permissions'],
    files: { a: 'old' },
    script: [{ calls: [bash('printf NEW >a')] }, DONE, { text: 'Next.', breaksPrefix: true }],
  })
  await turn(t, 'change it')
  await t.say('/undo')
  await t.see('❯ 1. Files and conversation')
  await t.press(key)
  await t.see('went back')
  await t.press('ctrl+u')
  await turn(t, 'and now?', 'Next.')
  expect([s.read('a'), s.requests[2]?.text.includes(DONE.text)]).toEqual([content, remembers])
})

test('/btw is answered mid-turn and stays out of the context, while /undo must wait', async () => {
  const reply = held(['Busy', '.'], { calls: [call('Glob', { pattern: '*' })] })
  const { s, t } = await opened({ script: [reply.step, { text: 'It is **blue**.' }, { ...DONE, breaksPrefix: true }] })
  await t.say('go')
  await t.see('Busy')
  await t.say('/btw which colour?')
  await t.see('▌ /btw which colour?\n\nIt is blue.')
  await t.say('/undo')
  await t.see('/undo must wait')
  reply.release()
  await t.see(DONE.text)
  expect(s.requests[2]?.text).not.toMatch(/colour|blue/)
})

test('/resume searches titles and contents with a preview, and /branch leaves the original', async () => {
  const fresh = (text: string) => ({ text, breaksPrefix: true })
  const s = await scenario({
    script: [fresh('The parser is fine.'), fresh('Use a walrus here.'), fresh('In the copy.')],
  })
  await s.run(['-p', 'check it', '--name', '파서 점검'])
  const original = (await s.run(['-p', 'tidy the loop', '--output-format', 'json'])).json.session_id
  const t = openTerminal(s, ['--resume'])
  await t.see(/❯ tidy the loop.*파서 점검.*You: tidy the loop\s+│ Use a walrus/s)
  t.type('파서')
  await t.seeNo('tidy the loop')
  await t.press('enter')
  await t.see(/▌ check it\n\nThe parser is fine.*default mode/s)

  await t.say('/resume')
  await t.see('Resume a session')
  t.type('walrus')
  await t.see(/❯ tidy the loop.*\n\s+│ Use a walrus/)
  await t.press('enter')
  await t.see('▌ tidy the loop')
  await t.say('/branch experiment')
  await t.see('This is the copy.')
  await turn(t, 'try it', 'In the copy.')
  expect(s.requests[2]?.text).toContain('walrus')
  expect(JSON.stringify(s.logEntries(original))).not.toContain('try it')
})

test('/branch does not repeat --resume-session-at or --init, which were for the start', async () => {
  const s = await scenario({
    script: [{ text: 'One.' }, { text: 'Two.', breaksPrefix: true }, { text: 'Three.', breaksPrefix: true }],
  })
  const { frames } = await s.run(['-p', 'first', '--output-format', 'stream-json'])
  const { uuid } = frames.find(({ type }) => type === 'assistant')
  const hooks = { Setup: [{ hooks: [{ type: 'command', command: 'echo ran >> ../setups' }] }] }
  const t = openTerminal(s, ['-c', '--resume-session-at', uuid, '--init', '--settings', JSON.stringify({ hooks })])
  await t.seeEver('One.')
  await turn(t, 'second', 'Two.')
  await t.say('/branch')
  await t.see('This is the copy.')
  await turn(t, 'third', 'Three.')
  expect(s.requests[2]?.text).toContain('Two.')
  expect(s.read('../setups')).toBe('ran\n')
})

test('/copy sends a code block to the terminal exactly, tabs too', async () => {
  const { t } = await opened({
    env: { SSH_CONNECTION: '1' },
    script: [{ text: 'Here:\n```make\nall:\n\tcc a.c\n```' }],
  })
  await turn(t, 'go', 'cc a.c')
  await t.say('/copy')
  await t.see('Copy what?')
  await t.press('2')
  await t.see('Sent 2 lines')
  expect(t.raw()).toContain(`\x1b]52;c;${btoa('all:\n\tcc a.c')}\x07`)
})

test('a compaction and /clear say what they did', async () => {
  const { t } = await opened({
    script: [{ text: 'word '.repeat(2000) }, { text: 'A summary of the words. '.repeat(20) }],
  })
  await turn(t, 'go', 'word')
  await turn(t, '/compact', /Compacted \(summary\)/)
  await turn(t, '/clear', 'Cleared the conversation')
})

test('plain mode only appends, and asks in numbered lists', async () => {
  const script = [
    { text: '**Checking.**', calls: [bash('touch a')] },
    DONE,
    { text: ['Half\n', 'more'], stall: true as const },
  ]
  const { s, t } = await opened({ args: ['--plain'], script })
  await t.see(/^>/m)
  t.type('go\r')
  await t.see(/Checking\.\n\n\$ touch a.*1\. Yes\n2\. Yes, and always allow Bash\(touch a\)\n3\. No\nA number/s)
  t.type('yes 1 please\r')
  await t.see(/please\n1\. Yes/)
  t.type('1\r')
  await t.see(/All done.*Changed 1 file: a.*^>/ms)
  expect(s.requests[1]?.userText).toContain('yes 1 please')
  t.type('again\r')
  await t.see('Half')
  await t.press('ctrl+c')
  await t.see(/Interrupted\.\n>/)
  await t.press('ctrl+d')
  expect([(await t.exited).code, t.raw().includes('\x1b')]).toEqual([0, false])
})
