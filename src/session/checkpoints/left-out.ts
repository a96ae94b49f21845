/** The places that checkpoints do not look into, and the cheap signs that one of them has changed. */
import { existsSync, lstatSync, readdirSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { gitRoot } from '../../host/git'
import { type GitIndex, gitFoldersOf } from '../../host/git-index'
import { namesIn } from '../../host/paths'

const names = (list: string) => new Set(list.split(/\s+/))

const DEPENDENCIES = names('node_modules bower_components .pnpm-store .venv .tox .nox .terraform')
const CACHES = names(`__pycache__ .mypy_cache .pytest_cache .ruff_cache .cache .gradle .next .nuxt .svelte-kit .turbo
  .parcel-cache .dart_tool .zig-cache .stack-work`)
/** Ordinary words, which count only if one of these files is there too. */
const AMBIGUOUS = new Map([
  ['target', ['../Cargo.toml', '../pom.xml', '../build.sbt', 'CACHEDIR.TAG']],
  ['vendor', ['modules.txt', 'autoload.php']],
  ['venv', ['pyvenv.cfg']],
  ['env', ['pyvenv.cfg']],
  ['Pods', ['../Podfile']],
])

export const CACHE = 'it is a cache folder'
const GIT = "git's commits, branches, stash and index are not put back"
const ODD_NAME = 'its name is not valid UTF-8'

function holdsTrackedFiles(folder: string, indexOf: (root: string) => GitIndex | undefined): boolean {
  const root = gitRoot(dirname(folder))
  const prefix = `${relative(root ?? '/', folder)}/`
  return (
    !!root &&
    !!indexOf(root)
      ?.entries.keys()
      .some((path) => path.startsWith(prefix))
  )
}

export function whyLeftOut(folder: string, indexOf: (root: string) => GitIndex | undefined): string | undefined {
  const name = basename(folder)
  const isDependency = DEPENDENCIES.has(name) || AMBIGUOUS.get(name)?.some((sign) => existsSync(join(folder, sign)))
  if ((!isDependency && !CACHES.has(name)) || holdsTrackedFiles(folder, indexOf)) return undefined
  return isDependency ? 'it is a dependency or build folder' : CACHE
}

function markOf(path: string | Buffer): string {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false })
    return stats ? `${stats.ctimeMs} ${stats.size}` : ''
  } catch {
    return ''
  }
}

/** What an install or a build rewrites. Git's index is not among them, since merely looking refreshes it. */
function signsIn(folder: string): string[] {
  const name = basename(folder)
  if (name === 'node_modules') return ['.package-lock.json', '.modules.yaml', '.yarn-state.yml']
  if (name === 'target') return ['debug/deps', 'release/deps', 'classes']
  return name.endsWith('env') ? namesIn(join(folder, 'lib')).map((python) => `lib/${python}/site-packages`) : []
}

export const marksOf = (folder: string, changed: number): string =>
  [changed, ...signsIn(folder).map((sign) => markOf(`${folder}/${sign}`))].join()

export function gitPlace(dotGit: string): { reason: string; marks: string } {
  const { own, common } = gitFoldersOf(dotGit)
  const signs = [
    ...['HEAD', 'logs/HEAD'].map((sign) => `${own}/${sign}`),
    ...['refs', 'refs/heads', 'refs/tags', 'packed-refs', 'config'].map((sign) => `${common}/${sign}`),
  ]
  return { reason: GIT, marks: signs.map(markOf).join() }
}

/** For a path whose name lost bytes in decoding. Undefined if no such file is there. */
export function oddlyNamed(path: string): { reason: string; marks: string } | undefined {
  if (!path.includes('\uFFFD') || !existsSync(dirname(path))) return undefined
  const folder = Buffer.from(`${dirname(path)}/`)
  const marks = readdirSync(folder, 'buffer')
    .filter((name) => Buffer.from(name).toString() === basename(path))
    .map((name) => markOf(Buffer.concat([folder, name])))
  return marks.length > 0 ? { reason: ODD_NAME, marks: marks.join() } : undefined
}
