// `scripts/page-picture [FOLDER]`: a real run on examples/failing-test, with a scripted model.

import { expect } from 'bun:test'
import { cpSync, mkdirSync, realpathSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { call, scenario } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'
import { database, startGateway } from '../helpers'
import { browserTest, button, feedOf, openPage, say, see, visit } from './browser'
import { camera, DESKTOP } from './pictures'

const ROOT = join(import.meta.dir, '../../..')
// The page shows the folder, so it is the same for everyone.
const FOLDER = join(realpathSync('/tmp'), 'failing-test')
const EARLIER = ['Explain how sessions expire', 'List what has no test yet']

const runTests = call('Bash', { command: 'npm test' })
const SCRIPT = [
  ...EARLIER.map(() => ({ text: 'Done.', breaksPrefix: true })),
  { calls: [runTests, call('Read', { file_path: 'auth.mjs' })], breaksPrefix: true },
  {
    text: '`SESSION_MINUTES` is converted as if it held seconds.',
    calls: [call('Edit', { file_path: 'auth.mjs', old_string: '* 1000', new_string: '* 60_000' })],
  },
  { calls: [runTests] },
  { text: 'Sessions lasted **30 seconds** instead of 30 minutes. Both tests pass now.' },
  { calls: [call('Bash', { command: 'git commit -am "Count a session in minutes"' })] },
  { text: 'It is not committed.', repeat: true, optional: true, breaksPrefix: true },
]

browserTest('pictures the page', async () => {
  // This fails if the folder exists, so that only a folder made here is ever removed.
  mkdirSync(FOLDER)
  afterThisTest(() => rmSync(FOLDER, { recursive: true, force: true }))
  cpSync(join(ROOT, 'examples/failing-test'), FOLDER, { recursive: true })
  const s = await scenario({ script: SCRIPT })
  s.write(join(s.home, '.latigo/settings.json'), '{"sandbox": {"enabled": false}}')
  const main = { workspace: FOLDER, permissionMode: 'acceptEdits', allow: ['Bash(npm test)'] }
  const g = await startGateway(s, { config: { agents: { main } }, env: { npm_config_update_notifier: 'false' } })
  for (const prompt of EARLIER) await g.ask(prompt)
  const page = await openPage(g.link, { viewport: DESKTOP, reducedMotion: 'reduce' })
  await say(page, 'Fix the failing test in auth.test.ts')
  await see(feedOf(page), 'Check passed')
  await say(page, 'Commit it')
  await button(page, 'Allow').waitFor()
  await see(page, 'needs approval')
  await see(feedOf(page), /^waiting$/)
  expect(await page.locator('body').innerText()).not.toContain(s.home)
  await page.screenshot({ path: join(ROOT, 'docs/gateway-page.png') })

  const folder = process.env.PICTURES
  if (!folder) return
  const shoot = camera(page, folder)
  await shoot('chat', 'Run this command?')
  await button(page, 'Deny').click()
  await button(page, 'Send').waitFor()
  await button(page, 'Undo').click()
  await page.getByLabel('Go back').selectOption('1')
  await page.getByRole('dialog').locator('.diff').waitFor()
  await shoot('undo', 'Take back')
  await page.keyboard.press('Escape')
  const sql = database(s)
  sql("INSERT INTO pairings VALUES ('telegram', 'telegram', '4711', 'Stranger', '4711', 'K7QM2XPA', ?)", Date.now())
  sql("INSERT INTO alerts VALUES ('A message to telegram:4711 could not be delivered.', ?)", Date.now())
  sql(
    "INSERT INTO outbox VALUES ('k', ?, ?, 'dead', '[]', 3, 'The bot was blocked.', 0, ?)",
    ...['{"account":"telegram","chat":"4711"}', '{"text":"The tests pass."}', Date.now()],
  )
  await g.post('/api/schedules', { name: 'Morning report', cron: '0 9 * * 1-5', prompt: 'Run the tests, and report.' })
  await visit(page, 'Schedules')
  await button(page, 'Run now').click()
  await page.getByText('History').click()
  await shoot('schedules', 'It is not committed.')
  await button(page, 'New schedule').click()
  await shoot('new-schedule', 'Cron line')
  await page.keyboard.press('Escape')
  const views = { Sessions: 'Explain how', Spending: 'Cost by day', Health: 'was blocked', Pairing: 'Stranger' }
  for (const [view, text] of Object.entries(views)) {
    await visit(page, view)
    await shoot(view.toLowerCase(), text)
  }
  await button(page, 'Sign out').click()
  await shoot('signed-out', 'You are signed out')
})
