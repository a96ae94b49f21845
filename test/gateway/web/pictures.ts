import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { PHONE, see } from './browser'

export const DESKTOP = { width: 1100, height: 860 }

/** Takes the page at both widths and in both schemes, once `text` shows. */
export const camera = (page: Page, folder: string) => async (name: string, text: string) => {
  await see(page, text)
  for (const [size, viewport] of Object.entries({ phone: PHONE.viewport, desktop: DESKTOP }))
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.setViewportSize(viewport)
      await page.emulateMedia({ colorScheme })
      await page.screenshot({ path: join(folder, `${name}-${size}-${colorScheme}.png`) })
    }
}
