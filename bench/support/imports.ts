/** Which of the terminal's modules a run can reach without opening the terminal, by the bundler's own graph. */
import { join, relative, resolve } from 'node:path'

const TERMINAL = /^src\/tui\/|node_modules\/(@earendil-works\/pi-tui|highlight\.js)\//

/** The commands that open a surface, each with the folder that it may `import()`. */
const DOORS = new Map([
  ['src/cli/index.ts', 'src/tui/index.ts'],
  ['src/cli/background.ts', 'src/tui/'],
  ['src/cli/commands/background.ts', 'src/tui/'],
])

/** `behind` is reached only through a door, and `outside` some other way. */
export async function terminalCode(root: string): Promise<{ outside: string[]; behind: string[] }> {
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
      const door = kind === 'dynamic-import' && DOORS.get(module)
      if (!door || !named(path).startsWith(door)) reached.add(named(path))
    }
  }
  const modules = [...graph.keys()].filter((module) => TERMINAL.test(module)).sort()
  return {
    outside: modules.filter((module) => reached.has(module)),
    behind: modules.filter((module) => !reached.has(module)),
  }
}
