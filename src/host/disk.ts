/** The real disk, as a permission decision sees it. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Disk } from '../core/permission'
import { gitRoot } from './git'
import { namesIn, realPath } from './paths'

/** What `git init` and `git clone` write, and little else. Git has too many ways of naming a program to list those. */
const HARMLESS_LINE =
  /^\s*(?:[#;].*|\[(?:core|user|remote|branch|pull|push|init|extensions|submodule|lfs|gc|color)(?: "[^"\\]*")?\]|(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|name|email|url|pushurl|fetch|remote|merge|rebase|default|defaultbranch|objectformat|vscode-merge-base|gh-resolved|tagopt|active)\s*=[^\\]*)?\s*$/i

/** The mode of an index entry that is another repository. Git opens those, each with its own configuration. */
const GITLINK = Buffer.from([0, 0, 0xe0, 0])

function namesNoProgram(root: string): boolean {
  const inGit = (name: string) => join(root, '.git', name)
  try {
    const names = readdirSync(inGit(''))
    // Git passes over a `.git` that is no repository, and would use another.
    const isRepository =
      /^(ref: refs\/|[0-9a-f]{40})/.test(readFileSync(inGit('HEAD'), 'utf8')) &&
      ['objects/.', 'refs/.'].every((name) => existsSync(`${inGit('')}/${name}`))
    return (
      isRepository &&
      !names.some((name) => /^(commondir|config\.worktree|sharedindex\..*)$/i.test(name)) &&
      // Even `git status` runs this hook.
      !existsSync(inGit('hooks/post-index-change')) &&
      readFileSync(inGit('config'), 'utf8')
        .split('\n')
        .every((line) => HARMLESS_LINE.test(line)) &&
      !(existsSync(inGit('index')) && readFileSync(inGit('index')).includes(GITLINK))
    )
  } catch {
    return false
  }
}

function gitMayRunCode(folder: string, isSafe: (root: string) => boolean): boolean {
  if (existsSync(`${folder}/.git`)) return !isSafe(folder)
  // Any folder that looks like a repository is one, and such a folder can be committed.
  if (existsSync(join(folder, 'HEAD'))) return true
  return folder !== dirname(folder) && gitMayRunCode(dirname(folder), isSafe)
}

/** A path that the system cannot follow cannot be opened either, so it is judged as written. */
function attempt<Value>(action: () => Value, otherwise: Value): Value {
  try {
    return action()
  } catch {
    return otherwise
  }
}

const statOf = (path: string) => attempt(() => statSync(path, { throwIfNoEntry: false }), undefined)

export function openDisk(cwd: string, isTrusted: () => boolean): Disk {
  // An index can be megabytes, so a repository is read again only when it has changed.
  const examined = new Map<string, { stamp: string; isInert: boolean }>()
  function isSafe(root: string): boolean {
    if (isTrusted() && root === gitRoot(cwd)) return true
    const stamp = ['', 'HEAD', 'config', 'hooks', 'index'].map((name) => statOf(`${root}/.git/${name}`)?.ctimeMs).join()
    if (examined.get(root)?.stamp !== stamp) examined.set(root, { stamp, isInert: namesNoProgram(root) })
    return !!examined.get(root)?.isInert
  }
  return {
    namesIn,
    realPath: (path) => attempt(() => realPath(path), resolve(path)),
    kindOf(path) {
      const stats = statOf(path)
      return stats && (stats.isDirectory() ? 'folder' : 'file')
    },
    gitMayRunCode: (folder) => gitMayRunCode(folder, isSafe),
  }
}
