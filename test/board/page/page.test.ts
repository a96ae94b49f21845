import { expect } from 'bun:test'
import type { Page } from 'playwright-core'
import { startGateway } from '../../gateway/helpers'
import { browserTest, button, openPage, PHONE, see, tabTo, visit } from '../../gateway/web/browser'
import { call, MODELS, scenario } from '../../support/scenario'
import { addTask, repository } from '../helpers'
import { addAndEnd, boardOf, done, idOf, wish } from './helpers'

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true })
const card = (page: Page, state: string, title: string) => region(page, state).getByRole('link', { name: title })
const back = (page: Page) => page.getByRole('link', { name: 'All tasks' }).click()
const overflows = (page: Page) =>
  page.evaluate(() => [...document.querySelectorAll('html, .view')].some((each) => each.scrollWidth > each.clientWidth))

browserTest("a worker's tasks move across the page, where its question is answered and its work is read", async () => {
  const s = await repository({
    files: { 'a.test.js': 'old\n' },
    threads: {
      '[first]': [{ calls: [call('Bash', { command: 'echo new > a.test.js' })] }, { text: 'The test is **new**.' }],
      '[second]': [{ text: 'Nothing was left to do.' }],
    },
  })
  const page = await openPage((await startGateway(s)).link)
  await visit(page, 'Board')
  await see(page, 'No tasks yet')
  const first = await addTask(s, 'Renew the test [first]', '--check', 'grep -q new a.test.js')
  await addTask(s, 'Look it over [second]', '--after', first)
  await card(page, 'blocked', 'Look it over').waitFor()
  const runWorker = async () => {
    const settings = JSON.stringify({ permissions: { ask: ['Bash(echo *)'] }, sandbox: { enabled: false } })
    expect(
      await s.run(['worker', '--once', '--model', MODELS.anthropic, '--settings', settings], { model: false }),
    ).toMatchObject({ code: 0 })
  }

  await runWorker()
  await card(page, 'waiting', 'Renew the test').waitFor()
  await page.getByRole('link', { name: '1 approval waiting for you' }).click()
  await see(region(page, 'Approval'), 'echo new > a.test.js')
  await button(page, 'Allow').click()
  await see(page.locator('.standing'), 'ready')
  await runWorker()
  await see(region(page, 'Result'), 'It changed tests that were there before: a.test.js')
  await see(page.getByRole('list', { name: 'Receipt' }), /Check passed.*grep -q new/)
  expect(await page.locator('.diff .removed, .diff .added').allInnerTexts()).toEqual([
    expect.stringMatching(/-\s+old/),
    expect.stringMatching(/\+\s+new/),
  ])
  await page.getByText('Transcript', { exact: true }).click()
  await see(region(page, 'Transcript'), 'echo new > a.test.js')
  await card(page, 'Needed by', 'Look it over').click()
  await see(card(page, 'Needs', 'Renew the test'), 'changed tests')
  await back(page)
  await see(card(page, 'done', 'Look it over'), 'unchecked')
  expect(await card(page, 'done', 'Renew the test').innerText()).toMatch(/\$0\.\d+/)
})

browserTest('ten thousand tasks are paged, filtered and searched, by keyboard and on a phone, as text', async () => {
  const s = await scenario()
  const board = await boardOf(s)
  const markup = `<img src=x onerror="document.title='run'"> ${'W'.repeat(300)}`
  const diff = `diff --git a/<img> b/<img>\n@@ -0,0 +1 @@\n+${markup}\n`
  await addAndEnd(board, wish(1, markup), done({ summary: markup, diff }))
  await addAndEnd(board, wish(2, 'Broken', { budgetUsd: 1 }), { as: 'failed', reason: markup, mayRetry: false })
  await board.add('/shop', [wish(3, 'Held up', { after: [idOf(2)] })])
  await board.add(
    '/mill',
    Array.from({ length: 10_000 }, (_, at) => wish(100 + at, `Chore ${at + 1}.`)),
  )
  const page = await openPage((await startGateway(s)).link)
  await visit(page, 'Board')
  await see(card(page, 'blocked', 'Held up'), new RegExp(`${idOf(2)}.*failed`))
  expect(await page.locator('.task').count()).toBe(23)

  await tabTo(page, card(page, 'blocked', 'Held up'))
  for (const key of ['ArrowRight', 'ArrowDown', 'Enter']) await page.keyboard.press(key)
  await page.getByRole('heading', { name: 'Chore 2.' }).waitFor()
  page.once('dialog', (dialog) => dialog.accept())
  await tabTo(page, button(page, 'Cancel task'))
  await page.keyboard.press('Enter')
  await see(page.locator('.standing'), 'cancelled')
  await back(page)

  await page.setViewportSize(PHONE.viewport)
  await button(page, 'Show all 9,999').click()
  await button(page, 'Next').click()
  await card(page, 'ready', 'Chore 201.').waitFor()
  await page.getByLabel('Search tasks').fill('chore 9876')
  await card(page, 'ready', 'Chore 9876.').waitFor()
  await page.getByLabel('Search tasks').fill('')
  await page.getByLabel('Repository').selectOption('/shop')
  await button(page, 'all 3').click()
  await card(page, 'done', '<img').waitFor()
  expect([await overflows(page), await page.locator('main img').count()]).toEqual([false, 0])
  await card(page, 'done', '<img').click()
  await see(page.locator('.diff'), markup)
  expect([await overflows(page), await page.locator('main img').count()]).toEqual([false, 0])
  await back(page)
  await card(page, 'failed', 'Broken').click()
  await page.getByLabel('New budget').fill('2.5')
  await button(page, 'Retry').click()
  await see(page, '$0.00 of $2.50')
  expect((await board.get(idOf(2)))?.state).toBe('ready')
})
