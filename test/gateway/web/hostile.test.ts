import { expect } from 'bun:test'
import { call, scenario } from '../../support/scenario'
import { startGateway } from '../helpers'
import { browserTest, button, feedOf, openPage, PHONE, say, see, standing } from './browser'

const tag = (who: string) => `<img src=x onerror="window.hacked='${who}'"><script>window.hacked=1</script>`

/** A server of the test's own, which no request may reach. */
function otherOrigin() {
  const asked: string[] = []
  const server = Bun.serve({ hostname: '127.0.0.1', port: 0, fetch: ({ url }) => new Response(`${asked.push(url)}`) })
  return { asked, origin: server.url.origin, [Symbol.dispose]: () => void server.stop(true) }
}

// The address's part is CVE-2026-25253.
browserTest('text from users, models and tools stays text, and the page talks only to its own origin', async () => {
  using other = otherOrigin()
  const command = `cat a.txt # \u202Edesrever\u200B\r${'x'.repeat(3000)}\ntouch the-last-line`
  const reply = [
    tag('model'),
    `Inline ${tag('inline')} &lt;b&gt;`,
    '[one](javascript:window.hacked=1) [two](JaVa&#115;cript:x) [three](data:text/html,x) [four](/api/me) <vbscript:x>',
    `![chart](${other.origin}/leak.png) and [docs](${other.origin}/docs)`,
    `| ${tag('cell')} |\n| - |\n| x |`,
    `${'*a _b ['.repeat(5000)} The end.`,
  ].join('\n\n')
  const s = await scenario({
    files: { 'a.txt': tag('tool') },
    script: [{ text: `${'>'.repeat(20_000)} deep`, calls: [call('Bash', { command })] }, { text: reply }],
  })
  const g = await startGateway(s, { config: { agents: { main: { permissionMode: 'default' } } } })
  const lure = `gatewayUrl=${other.origin}&url=${other.origin}`
  // Without its content policy, so that it is the page's own care that is tested.
  const page = await openPage(`${g.link.replace('#', `?${lure}#`)}&${lure}`, { ...PHONE, bypassCSP: true })
  await standing(page, 'connected')
  await page.getByRole('link', { name: 'New session' }).click()
  await say(page, tag('user'))

  const shown = await page.getByRole('region', { name: 'Approval' }).locator('pre').textContent()
  expect(shown).toBe(`cat a.txt # U+202EdesreverU+200BU+000D${'x'.repeat(3000)}\ntouch the-last-line`)
  await button(page, 'Allow').click()
  const feed = feedOf(page)
  await see(feed, 'The end.')
  await feed.locator('summary').click()
  for (const who of ['user', 'model', 'inline', 'cell', 'tool']) await see(feed, tag(who))
  expect(await page.locator('main :is(img, script, iframe, [onerror])').count()).toBe(0)
  const links = await feed.locator('a').evaluateAll((all) => all.map((link) => link.getAttribute('href')))
  expect(links).toEqual([`${other.origin}/leak.png`, `${other.origin}/docs`])
  expect(await page.evaluate('window.hacked')).toBeUndefined()
  expect(await feed.evaluate(({ scrollWidth }) => scrollWidth)).toBeLessThanOrEqual(PHONE.viewport.width)
  expect(other.asked).toEqual([])
})
