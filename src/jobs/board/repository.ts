/** Which board a folder belongs to. */
import { realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import { type Env, variable } from '../../core/env'
import { UserError } from '../../core/errors'
import { DATABASE_VARIABLE } from '../../host/board-place'
import { gitRoot, mainCheckout, openGit } from '../../host/git'

export interface Repository {
  /** The board's name. */
  repo: string
  /** The main checkout. */
  root: string
  /** The name of the git remote that code moves through. Only a shared board has one. */
  remote: string | undefined
  /** The commit that a task which is added here starts from. */
  head(): Promise<string>
}

/** The same for a repository's SSH and HTTPS addresses, and without credentials. */
function boardName(url: string, root: string): string {
  const [, host, path = ''] =
    /^(?!file:)[a-z][\w+.-]*:\/\/(?:[^/]*@)?(\[[^\]]*\]|[^/:]*)(?::\d*)?([^?#]*)/i.exec(url) ??
    /^(?!file:)(?:[^/]*@)?([^/:]+):(.*)$/.exec(url) ??
    []
  const name = host ? `${host.toLowerCase()}/${path.replace(/^\/+/, '')}` : resolve(root, url.replace(/^file:\/\//, ''))
  return name.replace(/\/?(\.git)?\/*$/, '')
}

export async function repositoryAt(cwd: string, env: Env): Promise<Repository> {
  const main = mainCheckout(cwd)
  if (!main) throw new UserError(`The board keeps its work in git, and ${cwd} is not in a repository. Run: git init`)
  const root = realpathSync(main)
  const git = await openGit(gitRoot(cwd) ?? root, env, false)
  const commit = async () => {
    const found = (await git('rev-list', '--ignore-missing', '-1', 'HEAD', '--')).trim()
    if (!found) throw new UserError(`${root} has no commit for a task to start from. Commit something first.`)
    return found
  }
  if (!variable(env, DATABASE_VARIABLE)) return { repo: root, root, remote: undefined, head: commit }

  const remotes = (await git('remote')).split('\n').filter(Boolean)
  const remote = remotes.length === 1 ? remotes[0] : remotes.find((name) => name === 'origin')
  if (!remote)
    throw new UserError(
      `A board in PostgreSQL moves code through a git remote, and ${root} has none named origin. Run: git remote add origin URL`,
    )
  const url = (await git('config', '--get', `remote.${remote}.url`)).trim()
  return {
    repo: variable(env, 'LATIGO_BOARD') ?? boardName(url, root),
    root,
    remote,
    async head() {
      const found = await commit()
      if (await git('rev-list', '-1', found, '--not', `--remotes=${remote}`))
        throw new UserError(
          `Workers start from commit ${found.slice(0, 12)}, which ${remote} does not have: push first, with git push ${remote} HEAD`,
        )
      return found
    },
  }
}
