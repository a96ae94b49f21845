import { join } from 'node:path'
import { projectFolder } from '../../src/host/app'
import type { ModelRequest, Step } from '../support/fake/types'
import { call, scenario } from '../support/scenario'

type Options = Parameters<typeof scenario>[0] & {
  memory?: Record<string, string | Uint8Array>
  claude?: Record<string, string>
  settings?: object
}

export const DONE: Step = { text: 'done' }
export const write = (file_path: string, content = 'x') => call('Write', { file_path, content })
export const read = (file_path: string) => call('Read', { file_path })
export const topic = (name: string) => `---\nname: ${name}\ndescription: all about ${name}\n---\n\nBODY OF ${name}\n`
export const topics = (...names: string[]) => Object.fromEntries(names.map((name) => [`${name}.md`, topic(name)]))
export const times = (text: string, part: string) => text.split(part).length - 1
export const isPicker = ({ system }: ModelRequest) => system.startsWith('You pick memory files')

/** A scenario with files in Latigo's memory and in Claude Code's, and with the user's settings. */
export async function remembering({ memory = {}, claude = {}, settings, ...options }: Options = {}) {
  const s = await scenario(options)
  const folder = join(projectFolder({ HOME: s.home }, s.repo), 'memory')
  const claudeFolder = join(s.home, '.claude/projects', s.repo.replace(/[^A-Za-z0-9]/g, '-'), 'memory')
  for (const [name, data] of Object.entries(memory)) s.write(join(folder, name), data)
  for (const [name, data] of Object.entries(claude)) s.write(join(claudeFolder, name), data)
  if (settings) s.write(join(s.home, '.latigo/settings.json'), JSON.stringify(settings))
  return {
    ...s,
    folder,
    claudeFolder,
    picks: () => s.requests.filter(isPicker),
    /** The text of the newest request that was not the picker's. */
    sent: () => s.requests.findLast((request) => !isPicker(request))?.text ?? '',
  }
}
