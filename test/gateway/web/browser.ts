// Debian's Chromium, with a scratch profile and no traffic of its own.
import { type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core'
import { afterThisTest } from '../../support/setup'
import { needs, scratchFolder } from '../../support/system'

export const browserTest = (name: string, body: () => Promise<void>) => needs('chromium')(name, body, 180_000)

/** The test fails if the page throws, breaks its content policy, or asks anything of another origin than the link's. */
export async function openPage(link: string, options: BrowserContextOptions = {}): Promise<Page> {
  const home = scratchFolder()
  const context = await chromium.launchPersistentContext(`${home}/profile`, {
    executablePath: Bun.which('chromium')!,
    env: { PATH: process.env.PATH!, HOME: home, LANG: 'C.UTF-8' },
    args: ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    locale: 'en-GB',
    timezoneId: 'UTC',
    ...options,
  })
  context.setDefaultTimeout(30_000)
  const page = context.pages()[0]!
  const faults: string[] = []
  const check = (url: string) => new URL(url).host === new URL(link).host || faults.push(`It asked for ${url}`)
  context.on('request', (request) => check(request.url()))
  page.on('websocket', (socket) => check(socket.url()))
  page.on('pageerror', (error) => faults.push(`${error.stack}`))
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()))
  afterThisTest(async () => {
    await context.close()
    if (faults.length > 0) throw new Error(faults.join('\n'))
  })
  await page.goto(link)
  return page
}

export const PHONE = { viewport: { width: 375, height: 720 }, hasTouch: true, isMobile: true }

export async function see(within: Page | Locator, text: string | RegExp) {
  const found = within.getByText(text).first()
  await found.waitFor().catch(async (error) => {
    throw new Error(`${error.message}\nThe page says:\n${(await found.page().innerText('body')).slice(0, 3000)}`)
  })
}

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true })

export const feedOf = (page: Page) => page.getByRole('region', { name: 'Conversation' })

export const standing = (page: Page, word: string) =>
  see(page.getByRole('status', { name: 'Connection' }), new RegExp(`^${word}$`))

export const visit = (page: Page, view: string) =>
  page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name: view }).click()

/** Returns once the gateway has taken it. */
export async function say(page: Page, text: string) {
  await page.getByLabel('Message', { exact: true }).fill(text)
  await page.getByRole('button', { name: /^(Send|Steer)$/ }).click()
  await page.waitForFunction(() => document.querySelector('textarea')?.value === '')
}

/** Presses `key` until `target` has the focus. */
export async function tabTo(page: Page, target: Locator, key = 'Tab') {
  for (let presses = 0; presses < 30; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return
    await page.keyboard.press(key)
  }
  throw new Error(`${key} does not reach ${target}`)
}
