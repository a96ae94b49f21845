import { expect, test } from 'bun:test'
import { execFileSync } from 'node:child_process'
import { readKeybindings, readPreferences } from '../../src/runtime/preferences'
import { firstRun, trustQuestion } from '../../src/runtime/setup'
import { PROJECT, USER, world } from '../settings/support'
import { optionsOf } from './helpers'

const [CLAUDE_KEYS, OWN_KEYS] = ['../home/.claude/keybindings.json', '../home/.latigo/keybindings.json']
const DEFAULTS = { isVim: false, isPlain: false, notifications: 'auto' }
const keys = (bindings: object) => ({ bindings: [{ context: 'Chat', bindings }] })

test("Claude Code's terminal settings apply, with no warning", async () => {
  const statusLine = { type: 'command', command: 'echo hi', padding: 2, refreshInterval: 5 }
  const settings = { theme: 'dark-ansi', editorMode: 'vim', preferredNotifChannel: 'kitty', statusLine }
  const s = await world({ '../home/.claude/settings.json': settings, [USER]: { screenReader: true } })
  expect((await s.latigo(['config', 'list'])).stderr).toBe('')
  expect(await readPreferences(optionsOf(s))).toEqual({
    theme: 'dark-ansi',
    isVim: true,
    isPlain: true,
    notifications: 'kitty',
    statusLine: { command: 'echo hi', padding: 2, refreshSeconds: 5 },
  })
})

test("a project's status line needs trust, and a broken file is left for the session to name", async () => {
  const s = await world({ [PROJECT]: { statusLine: { command: 'x' }, editorMode: 'emacs' }, [USER]: '{' })
  expect(await readPreferences(optionsOf(s))).toEqual(DEFAULTS)
  expect((await readPreferences(optionsOf(s, { trust: true }))).statusLine).toEqual({ command: 'x', padding: 0 })
})

test('a pipe given to --settings is left unread for the session', async () => {
  const s = await world()
  // With no writer, a read would wait for ever.
  execFileSync('mkfifo', [s.path('pipe')])
  const options = optionsOf(s, { settings: 'pipe' })
  const answers = [await readPreferences(options), await trustQuestion(options), await firstRun(options)]
  expect(answers).toEqual([DEFAULTS, undefined, undefined])
})

async function bindingsIn(files: Record<string, unknown>) {
  const [s, warnings] = [await world(files), [] as string[]]
  return { s, bindings: await readKeybindings(s.env, (message) => warnings.push(message)), warnings }
}

test("keybindings come from Claude Code's file and then Latigo's, however they were saved", async () => {
  const text = `\uFEFF// mine\r\n${JSON.stringify(keys({ 'ctrl+g': null }))}\r\n`
  const files = { [CLAUDE_KEYS]: keys({ 'ctrl+e': 'chat:externalEditor' }), [OWN_KEYS]: Buffer.from(text, 'utf16le') }
  const { s, bindings, warnings } = await bindingsIn(files)
  expect([...bindings, ...warnings]).toEqual([
    { file: s.path(CLAUDE_KEYS), context: 'Chat', keys: 'ctrl+e', action: 'chat:externalEditor' },
    { file: s.path(OWN_KEYS), context: 'Chat', keys: 'ctrl+g', action: null },
  ])
})

test.each([
  ['{\n  "bindings": [ oops', /line 2, column 17.*skipped/],
  ['{"bindings": [],\n"bindings": []}', /"bindings" appears again at line 2/],
  [{ 'ctrl+a': 'x' }, /must have a list named "bindings"/],
  [{ bindings: [{ bindings: {} }] }, /item 1 of "bindings" needs a "context"/],
  [keys({ 'ctrl+a': 3 }), /"ctrl\+a" in Chat must be an action's name or null/],
])('a keybindings file of %j gives one warning, and the other file applies', async (broken, warning) => {
  const { bindings, warnings } = await bindingsIn({ [CLAUDE_KEYS]: broken, [OWN_KEYS]: keys({ f1: 'x' }) })
  expect([bindings.map((each) => each.keys), warnings]).toEqual([['f1'], [expect.stringMatching(warning)]])
})
