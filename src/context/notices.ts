/** What the model is told about its surroundings. */
import { type Notice, notice, standing } from '../core/entry'
import { clip, localIso } from '../core/text'

/** In bytes as sent, since a name in another script, or one full of escapes, costs several a character. */
const GIT_LIMIT = 2000
const MORE = '… and more: run git status for the rest.'

const sizeOf = ({ text }: Notice) => Buffer.byteLength(JSON.stringify(text))

export const dateNotice = (now: Date): Notice => standing('date', 'the date', `Today is ${localIso(now).slice(0, 10)}.`)

export const environmentNotice = (place: { cwd: string; platform: string; shell: string | undefined }): Notice =>
  standing(
    'environment',
    'the working directory and platform',
    `Working directory: ${place.cwd}\nPlatform: ${place.platform}\nShell: ${place.shell ?? 'none found'}`,
  )

export const foldersNotice = (folders: readonly string[]): Notice =>
  standing('folders', 'the other working directories', `Other working directories:\n${folders.join('\n') || 'none'}`)

export function gitNotice({ status, commits }: { status: string; commits: string }, isLate = false): Notice {
  const [branch = '', ...changes] = status.split('\n')
  const lines = [
    `Branch: ${clip(branch.replace(/^## /, ''), 200) || 'unknown'}`,
    'Recent commits:',
    ...(commits || 'none').split('\n').map((commit) => clip(commit, 100)),
    isLate ? 'Status, from before your latest calls:' : 'Status, as of this message:',
    ...(changes.length > 0 ? changes : [status ? 'clean' : 'unknown: run git status to see it']),
  ]
  const cutTo = (kept: number) => notice('git', [...lines.slice(0, kept), MORE].join('\n'))
  const whole = notice('git', lines.join('\n'))
  if (sizeOf(whole) <= GIT_LIMIT) return whole
  return cutTo(lines.findIndex((_, index) => sizeOf(cutTo(index + 1)) > GIT_LIMIT))
}

export const cutShortNotice = (): Notice => ({
  ...notice('interrupt', 'The user cut your reply short here. They saw its text so far, and none of its calls ran.'),
  prolongsTurn: true,
})

const planning = (planFile: string | undefined) =>
  planFile
    ? `Plan mode is on. Investigate, but change nothing except ${planFile}, where you write your plan: what you would change, where, and how you would check it. Then call ExitPlanMode if you have it, or else end with the plan.`
    : 'Plan mode is on. Investigate and report, but change nothing.'

/** A child has no `planFile`. */
export const planModeNotice = (isOn: boolean, planFile: string | undefined): Notice =>
  standing('mode', 'the permission mode', isOn ? planning(planFile) : 'Plan mode is off. You may make changes.')
