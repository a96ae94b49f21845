import { readFile } from 'node:fs/promises'
import { packageFile } from '../../host/app'
import { bundle } from '../../host/bundle'

const PAGE = 'src/gateway/web/page'

/** The page's files by path, built from the package's source. Call it once, when a browser first asks. */
export async function assets(): Promise<Map<string, { type: string; body: string }>> {
  const text = (name: string) => readFile(packageFile(`${PAGE}/${name}`), 'utf8')
  return new Map([
    ['/', { type: 'text/html; charset=utf-8', body: await text('index.html') }],
    ['/icon.svg', { type: 'image/svg+xml', body: await text('icon.svg') }],
    ['/app.js', { type: 'text/javascript; charset=utf-8', body: await bundle(`${PAGE}/main.tsx`) }],
    ['/app.css', { type: 'text/css; charset=utf-8', body: await bundle(`${PAGE}/styles/index.css`) }],
  ])
}
