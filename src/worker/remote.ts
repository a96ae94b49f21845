/** Moves commits between the machines of a shared board. It changes no ref here, and forces none there. */
import { messageOf } from '../core/errors'
import type { Git } from '../host/git'
import { Outage } from './blame'

export interface Remote {
  /** False if the remote answers, and lacks one of them. */
  fetch(commits: readonly string[]): Promise<boolean>
  push(branch: string, commit: string): Promise<void>
}

/** Credentials can be part of a remote's address, which git quotes. */
const causeOf = (error: unknown) => messageOf(error).replace(/\/\/[^/\s]*@/g, '//')

export const openRemote = (git: Git, name: string): Remote => ({
  async fetch(commits) {
    try {
      await git(
        'fetch',
        '--quiet',
        '--no-tags',
        '--no-write-fetch-head',
        '--no-recurse-submodules',
        '--',
        name,
        ...commits,
      )
      return true
    } catch (error) {
      if (/not our ref|unadvertised object/.test(messageOf(error))) return false
      throw new Outage(`Cannot fetch from the remote ${name}. ${causeOf(error)}`)
    }
  },
  async push(branch, commit) {
    const refspec = `${commit}:refs/heads/${branch}`
    await git(
      'push',
      '--quiet',
      '--no-follow-tags',
      '--no-signed',
      '--recurse-submodules=no',
      '--',
      name,
      refspec,
    ).catch((error: unknown) => {
      throw new Outage(`Cannot push to the remote ${name}, so the work is only here, on ${branch}. ${causeOf(error)}`)
    })
  },
})
