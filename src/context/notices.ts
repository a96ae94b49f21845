/** What the model is told about its surroundings. */
import { type Notice, notice } from '../core/entry'
import { clip } from '../core/text'

const GIT_LIMIT = 2000

export function dateNotice(now: Date): Notice {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000)
  return notice('date', `Today is ${local.toISOString().slice(0, 10)}.`)
}

export const environmentNotice = (place: { cwd: string; platform: string; shell: string | undefined }): Notice =>
  notice(
    'environment',
    `Working directory: ${place.cwd}\nPlatform: ${place.platform}\nShell: ${place.shell ?? 'none found'}`,
  )

export function gitNotice({ status, commits }: { status: string; commits: string }): Notice {
  const [branch = '', ...changes] = status.split('\n')
  const lines = [
    `Branch: ${clip(branch.replace(/^## /, ''), 200) || 'unknown'}`,
    'Recent commits:',
    ...(commits || 'none').split('\n').map((commit) => clip(commit, 100)),
    'Status, as of this message:',
    ...(changes.length > 0 ? changes : [status ? 'clean' : 'unknown: git status failed or was slow']),
  ]
  const whole = notice('git', lines.join('\n'))
  if (whole.text.length <= GIT_LIMIT) return whole
  const start = lines.join('\n').slice(0, GIT_LIMIT - 100)
  return notice('git', `${start.slice(0, start.lastIndexOf('\n'))}\n… and more: run git status for the rest.`)
}

export const instructionsNotice = ({ path, text }: { path: string; text: string }): Notice =>
  notice('instructions', `The project's instructions, from ${path}:\n\n${text.trim()}`)
