/** The real disk, as a permission decision sees it. */
import { existsSync, readFileSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Disk } from '../core/permission'
import { gitRoot } from './git'
import { namesIn, realPath } from './paths'

/** What `git init` and `git clone` write, and little else. Git has too many ways of naming a program to list those. */
const HARMLESS_LINE =
  /^\s*(?:[#;].*|\[(?:core|user|remote|branch|pull|push|init|extensions|submodule|lfs|gc|color)(?: "[^"\\]*")?\]|(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|name|email|url|pushurl|fetch|remote|merge|rebase|default|defaultbranch|objectformat|vscode-merge-base|gh-resolved|tagopt|active)\s*=[^\\]*)?\s*$/i

function namesNoProgram(root: string): boolean {
  const inGit = (name: string) => join(root, '.git', name)
  try {
    // Even `git status` runs this hook, and opens each submodule with its own configuration.
    const others = [
      ...['hooks/post-index-change', 'commondir', 'config.worktree'].map(inGit),
      join(root, '.gitmodules'),
    ]
    return (
      !others.some(existsSync) &&
      readFileSync(inGit('config'), 'utf8')
        .split('\n')
        .every((line) => HARMLESS_LINE.test(line))
    )
  } catch {
    return false
  }
}

function gitMayRunCode(folder: string, trustedRoot: () => string | undefined): boolean {
  if (existsSync(join(folder, '.git'))) return !namesNoProgram(folder) && folder !== trustedRoot()
  // Any folder that looks like a repository is one, and such a folder can be committed.
  if (existsSync(join(folder, 'HEAD'))) return true
  return folder !== dirname(folder) && gitMayRunCode(dirname(folder), trustedRoot)
}

/** A path that the system cannot follow cannot be opened either, so it is judged as written. */
function attempt<Value>(action: () => Value, otherwise: Value): Value {
  try {
    return action()
  } catch {
    return otherwise
  }
}

export const openDisk = (cwd: string, isTrusted: () => boolean): Disk => ({
  namesIn,
  realPath: (path) => attempt(() => realPath(path), resolve(path)),
  kindOf(path) {
    const stats = attempt(() => statSync(path, { throwIfNoEntry: false }), undefined)
    return stats && (stats.isDirectory() ? 'folder' : 'file')
  },
  gitMayRunCode: (folder) => gitMayRunCode(folder, () => (isTrusted() ? gitRoot(cwd) : undefined)),
})
