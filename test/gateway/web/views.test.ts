import { expect } from 'bun:test'
import { scenario, until } from '../../support/scenario'
import { database, startGateway } from '../helpers'
import { browserTest, button, feedOf, openPage, PHONE, say, see, visit } from './browser'

browserTest('on a phone: agents, search, schedules, spending, pairing and undelivered messages', async () => {
  const s = await scenario({
    script: [{ text: 'A marsupial.' }, { text: 'All quiet.', breaksPrefix: true }],
  })
  const delivered: string[] = []
  using hook = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    fetch: async (request) => new Response(`${delivered.push(await request.text())}`),
  })
  const g = await startGateway(s, { config: { agents: { zoo: {} } } })
  const sql = database(s)
  sql("INSERT INTO pairings VALUES ('irc', 'irc', 'a/b?c', '<b>Stranger</b>', 'a', 'K7QM2XPA', ?)", Date.now())
  sql(
    "INSERT INTO outbox (key, address, body, state, problem, due, posted) VALUES ('a/b', ?, ?, 'dead', 'It was down.', 0, ?)",
    ...[JSON.stringify({ webhook: hook.url.href }), '{"text":"The lost report"}', Date.now()],
  )
  const page = await openPage(g.link, PHONE)
  async function open(view: string, text: string) {
    await visit(page, view)
    await see(page.getByRole('main'), text)
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width)
  }

  await page.getByRole('link', { name: 'New session' }).click()
  await page.getByLabel('Agent').selectOption('zoo')
  await say(page, 'What is a quokka?')
  await see(feedOf(page), 'A marsupial.')
  expect(await g.get('/api/sessions')).toMatchObject([{ agent: 'zoo' }])

  await open('Schedules', 'Nothing is scheduled.')
  await button(page, 'New schedule').click()
  await page.getByLabel('Prompt').fill('Look around')
  await page.getByLabel('Cron line').fill('61 * * * *')
  await button(page, 'Add').click()
  await see(page.getByRole('dialog').getByRole('alert'), '61')
  await page.getByLabel('Cron line').fill('0 9 29 2 *')
  await page.getByLabel('Dollars a day').fill('0.5')
  await button(page, 'Add').click()
  await button(page, 'Run now').click()
  await page.getByText('History').click()
  await see(page.getByRole('table', { name: 'Runs' }), 'All quiet.')
  await button(page, 'Pause').click()
  await button(page, 'Resume').waitFor()
  expect(await g.get('/api/schedules')).toMatchObject([{ isEnabled: false, dailyBudgetUsd: 0.5, timeZone: 'UTC' }])
  page.once('dialog', (dialog) => dialog.accept())
  await button(page, 'Delete').click()
  await see(page, 'Nothing is scheduled.')

  await open('Sessions', 'Look around')
  await page.getByLabel('Search sessions').fill('marsupial')
  await page.getByRole('link', { name: 'Look around' }).waitFor({ state: 'detached' })
  await page.getByRole('link', { name: 'What is a quokka?' }).click()
  await see(feedOf(page), 'A marsupial.')

  await open('Spending', 'Cost by day')
  const cost = (await g.get('/api/usage')).total.costUsd.toFixed(3)
  expect(
    await page
      .getByRole('img', { name: `Cost by day: $${cost} in all` })
      .locator('rect')
      .count(),
  ).toBe(30)

  await open('Pairing', '<b>Stranger</b>')
  // The list changes ahead of the answer, and a click in between would be dropped unseen.
  const answer = Promise.withResolvers<void>()
  await page.route('**/approve', async (route) => {
    const response = await route.fetch()
    await answer.promise
    await route.fulfill({ response })
  })
  await button(page, 'Approve').click()
  expect(await button(page, 'Remove').getAttribute('aria-disabled')).toBe('true')
  answer.resolve()
  expect(await g.get('/api/pairings')).toMatchObject([{ id: 'a/b?c', code: null }])
  await button(page, 'Remove').click()
  await see(page, 'Nobody has asked to pair.')

  await open('Health', 'It was down.')
  const letter = page.getByRole('listitem').filter({ hasText: 'The lost report' })
  await button(letter, 'Retry').click()
  await letter.waitFor({ state: 'detached' })
  expect(await until(() => delivered[0])).toContain('The lost report')

  const hopeless = ['x/y', '{"account":"lost","chat":"1"}', '{"text":"Never to arrive"}']
  sql('INSERT INTO outbox (key, address, body, due, posted) VALUES (?, ?, ?, 0, 0)', ...hopeless)
  const lost = page.getByRole('listitem').filter({ hasText: 'Never to arrive' })
  await button(lost, 'Discard').click()
  await lost.waitFor({ state: 'detached' })
  expect(sql("SELECT key FROM outbox WHERE key = 'x/y'")).toEqual([])
})
