/** Which of a surface's modules a run can reach without opening that surface, by the bundler's own graph. */
import { join, relative, resolve } from 'node:path'

interface Surface {
  code: RegExp
  /** The commands that open it, and what they may `import()`. */
  doors: [from: RegExp, to: string][]
}

export const TERMINAL: Surface = {
  code: /^src\/tui\/|node_modules\/(@earendil-works\/pi-tui|highlight\.js)\//,
  doors: [
    [/^src\/cli\/index\.ts$/, 'src/tui/index.ts'],
    [/^src\/cli\/(commands\/)?background\.ts$/, 'src/tui/'],
  ],
}

export const GATEWAY: Surface = {
  code: /^src\/gateway\/|node_modules\/(grammy|@slack|@discordjs|irc-framework|preact)\//,
  doors: [[/^src\/cli\/(gateway|commands\/(cron|gateway-\w+))\.ts$/, 'src/gateway/']],
}

/** `behind` is reached only through a door, and `outside` some other way. */
export async function codeOf({ code, doors }: Surface, root: string): Promise<{ outside: string[]; behind: string[] }> {
  const entrypoints = [join(root, 'src/main.ts')]
  // Without splitting, which would list each dynamic import as external.
  const { metafile } = await Bun.build({ entrypoints, target: 'bun', metafile: true })
  const named = (path: string) => relative(root, resolve(path))
  const graph = new Map(Object.entries(metafile?.inputs ?? {}).map(([path, { imports }]) => [named(path), imports]))

  const reached = new Set(['src/main.ts'])
  for (const module of reached) {
    const imports = graph.get(module)
    // The bundler does not open what a library only re-exports and nothing uses.
    if (!imports && module.startsWith('src/')) throw new Error(`The bundler's graph lacks ${module}.`)
    for (const { path, kind, external } of imports ?? []) {
      if (external) continue
      const isDoor = doors.some(([from, to]) => from.test(module) && named(path).startsWith(to))
      if (!isDoor || kind !== 'dynamic-import') reached.add(named(path))
    }
  }
  const modules = [...graph.keys()].filter((module) => code.test(module)).sort()
  return {
    outside: modules.filter((module) => reached.has(module)),
    behind: modules.filter((module) => !reached.has(module)),
  }
}
