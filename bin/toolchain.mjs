// Node's only jobs in Latigo: to install the dependencies, find Bun among them, and have it compile the source.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join, relative } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = dirname(dirname(fileURLToPath(import.meta.url)))

/** npm leaves the lock file out of a package, so only a clone has one. */
export const isCheckout = existsSync(join(root, 'package-lock.json'))

const digest = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex')

function run(what, program, args, options) {
  const { status, error, stdout, stderr } = spawnSync(program, args, { encoding: 'utf8', ...options })
  if (status !== 0) throw new Error(`${what} failed.\n${error?.message ?? stdout + stderr}`)
}

/** Runs `npm ci` in a clone whose dependencies are missing or stale. */
export function ensureDependencies() {
  if (!isCheckout) return
  const stamp = join(root, 'node_modules/.latigo-lock')
  const wanted = digest(readFileSync(join(root, 'package-lock.json')), process.platform, process.arch)
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return
  console.error("Installing Latigo's dependencies…")
  const flags = [
    '--include=dev',
    '--include=optional',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ]
  run('npm ci', 'npm', ['ci', `--prefix=${root}`, ...flags], { cwd: root })
  writeFileSync(stamp, wanted)
}

export function findBun() {
  const platform = `${process.platform}-${process.arch === 'arm64' ? 'aarch64' : process.arch}`
  const isMusl = process.platform === 'linux' && existsSync('/etc/alpine-release')
  const name = `@oven/bun-${platform}${isMusl ? '-musl' : ''}`
  try {
    return join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), 'bin/bun')
  } catch {
    throw new Error(
      `${name} is not installed. Latigo runs on Linux, macOS and WSL, on x64 and arm64, and needs its optional dependencies.`,
    )
  }
}

/** Changes whenever a compiled executable would. */
function sourceDigest() {
  const sources = (folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? sources(join(folder, entry.name)) : join(folder, entry.name),
    )
  const files = [...sources(join(root, 'src')), join(root, 'package.json'), fileURLToPath(import.meta.url)].sort()
  return digest(...files.flatMap((file) => [file, readFileSync(file)])).slice(0, 16)
}

/** Builds beside `executable` and renames, so that a run in progress or a second build is never disturbed. */
export function compile(executable, entry = 'src/main.ts') {
  const folder = dirname(executable)
  mkdirSync(folder, { recursive: true })
  const scratch = mkdtempSync(join(folder, '.build-'))
  try {
    const flags = [
      ...['--compile', '--bytecode', '--format=esm', '--splitting', '--minify'],
      // Most code runs only a few times, and compiling it to machine code costs more time and memory than it saves.
      '--compile-jit-policy=30',
      // Or any repository's .env and bunfig.toml would be loaded, and could run code at start.
      ...['--no-compile-autoload-dotenv', '--no-compile-autoload-bunfig'],
      `--define=LATIGO_PACKAGE_ROOT=${JSON.stringify(relative(folder, root))}`,
    ]
    run('Compiling Latigo', findBun(), ['build', join(root, entry), ...flags, '--outfile=latigo'], {
      cwd: scratch,
      env: {},
    })
    renameSync(join(scratch, 'latigo'), executable)
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

/** The executable for today's source, in a folder that keeps only the latest. */
export function compileInto(folder) {
  const name = `latigo-${sourceDigest()}`
  if (existsSync(join(folder, name))) return join(folder, name)
  compile(join(folder, name))
  for (const other of readdirSync(folder))
    if (other.startsWith('latigo-') && other !== name) rmSync(join(folder, other), { force: true })
  return join(folder, name)
}

export const rootDigest = digest(root).slice(0, 12)

/** Prints a path for the calling shell script to `exec`, so that no process stands between it and its signals. */
export function answer(findPath) {
  try {
    console.log(findPath())
  } catch (error) {
    console.error(`latigo: ${error.message}`)
    process.exitCode = 1
  }
}
