// `scripts/page-picture [FOLDER]`: a board of made-up tasks, put straight into the store.

import { join } from 'node:path'
import { startGateway } from '../../gateway/helpers'
import { browserTest, openPage, see, visit } from '../../gateway/web/browser'
import { camera, DESKTOP } from '../../gateway/web/pictures'
import { scenario } from '../../support/scenario'
import { asks, boardOf, done, wish } from './helpers'

const DIFF = `diff --git a/auth.mjs b/auth.mjs
@@ -3,3 +3,3 @@
 export function expiryOf(start) {
-  return start + SESSION_MINUTES * 1000
+  return start + SESSION_MINUTES * 60_000
 }
`

browserTest('pictures the board', async () => {
  const s = await scenario()
  const board = await boardOf(s)
  let serial = 0
  async function add(prompt: string, more = {}, costUsd = 0, ending?: ReturnType<typeof done>) {
    const task = wish((++serial * 0x9e3779b1) >>> 0, prompt, { check: 'npm test', ...more })
    await board.add('/srv/shop', [task])
    const claim = costUsd > 0 && (await board.claim('/srv/shop', 'build-1', 600))
    if (claim) await board.heartbeat(claim.lease, { costUsd })
    if (claim && ending) await board.settle(claim.lease, ending)
    return task.id
  }
  const receipt = {
    filesChanged: ['auth.mjs'],
    checks: [{ command: 'npm test', exitCode: 0 }],
    editedAfterLastCheck: false,
  }
  const fixed = done({
    diff: DIFF,
    receipt,
    summary: 'Sessions lasted **30 seconds**.',
    changedTests: ['auth.test.ts'],
  })
  const expiry = await add('Count a session in minutes', {}, 0.14, fixed)
  await add('Document the login flow', { check: undefined }, 0.06, done())
  const reason = 'The check failed with exit code 1.'
  const upgrade = await add('Upgrade the router', { budgetUsd: 2 }, 0.92, { as: 'failed', reason, mayRetry: false })
  await add('Add an index on orders', {}, 0.11, asks('npm run migrate'))
  const refresh = await add('Refresh tokens before they expire', { after: [expiry] }, 0.23)
  await add('Paginate the orders page', {}, 0.05)
  await add('Remove the old route helpers', { after: [upgrade] })
  await add('Sign out on all devices', { after: [refresh] })
  await add('Fix the rounding of totals', { priority: 5 })
  await add('Translate the receipts')
  const page = await openPage((await startGateway(s)).link, {
    viewport: { ...DESKTOP, height: 450 },
    reducedMotion: 'reduce',
  })
  await visit(page, 'Board')
  await see(page, '1 approval waiting')
  await see(page, 'Translate the receipts')
  await page.screenshot({ path: join(import.meta.dir, '../../../docs/board-page.png') })

  const folder = process.env.PICTURES
  if (!folder) return
  const shoot = camera(page, folder)
  await shoot('board', 'Translate the receipts')
  const tasks = {
    done: ['Count a session', 'Result'],
    waiting: ['Add an index', 'Run this'],
    failed: ['Upgrade the', 'Needed by'],
  }
  for (const [state, [name, text]] of Object.entries(tasks)) {
    await page.getByRole('link', { name }).click()
    await shoot(`task-${state}`, text!)
    await page.goBack()
  }
})
