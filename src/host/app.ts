/** Where Latigo itself lives, and where it keeps things. */
import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { type Env, variable } from '../core/env'
import { digest } from './digest'

/** Set by the compiler: the package's root, relative to the executable's folder. */
declare const LATIGO_PACKAGE_ROOT: string | undefined

const packageRoot = (): string =>
  typeof LATIGO_PACKAGE_ROOT === 'string'
    ? resolve(dirname(process.execPath), LATIGO_PACKAGE_ROOT)
    : resolve(import.meta.dir, '../..')

export const packageFile = (path: string): string => join(packageRoot(), path)

/** The manual, which is part of the package. */
export const docsFolder = (): string => packageFile('docs')

/** The command, by a path that outlasts an update. */
export const launcherPath = (): string => join(packageRoot(), 'bin/latigo')

/** A dependency's file. `require.resolve` would search the working directory, which may be anyone's. */
export const dependencyFile = (specifier: string): string => Bun.resolveSync(specifier, packageRoot())

export const userHome = (env: Env): string => variable(env, 'HOME') ?? homedir()

export const latigoHome = (env: Env): string => resolve(variable(env, 'LATIGO_HOME') ?? join(userHome(env), '.latigo'))

/** Claude Code's folder, which Latigo reads and never writes. */
export const claudeHome = (env: Env): string =>
  resolve(variable(env, 'CLAUDE_CONFIG_DIR') ?? join(userHome(env), '.claude'))

const LONGEST_KEY = 200

/** Claude Code's name for a project's folder. One that `isCut` goes on with a hash of the path. */
export function claudeKey(root: string): { key: string; isCut: boolean } {
  const key = root.replace(/[^A-Za-z0-9]/g, '-')
  return key.length > LONGEST_KEY ? { key: `${key.slice(0, LONGEST_KEY)}-`, isCut: true } : { key, isCut: false }
}

/** The name is for people; the digest keeps apart two folders that share it. */
export function projectFolder(env: Env, root: string): string {
  const name = [...basename(root).replace(/[^\p{L}\p{N}._-]+/gu, '-')].slice(0, 40).join('')
  return join(latigoHome(env), 'projects', `${name}-${digest(root).slice(0, 12)}`)
}

/** ripgrep's own lookup would find the copy in the user's project, if it had one. */
export const ripgrepPath = (): string => dependencyFile(`@vscode/ripgrep-${process.platform}-${process.arch}/bin/rg`)
