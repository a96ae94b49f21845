/** Skills that an agent wrote. Each waits for its owner's word, and is put away, never deleted, once it lies unused. */
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { UserError } from '../../core/errors'
import { oneLine } from '../../core/text'
import { projectFolder } from '../../host/app'
import { statPath } from '../../host/paths'
import { workspaceOf } from '../outfit'
import { DAY_MS, type Desk } from './ports'
import type { Rewrite } from './rewrite'

interface Skill {
  agent: string
  name: string
  text: string
  /** The ids of those that it came from, as JSON. */
  notes: string
  state: 'proposed' | 'installed' | 'archived' | 'removed'
  time: number
}

export const skillsOf = ({ store }: Desk, agent: string): Skill[] =>
  store.query<Skill>('SELECT * FROM skills WHERE agent = ? ORDER BY name', agent)

export function skillNamed(desk: Desk, agent: string, name: string): Skill {
  const skill = skillsOf(desk, agent).find((each) => each.name === name)
  if (skill) return skill
  throw new UserError(`${agent} has proposed no skill "${name}". To see them: latigo gateway memory skills`)
}

const folderOf = (desk: Desk, { agent, name }: Skill, shelf: 'skills' | 'archived-skills') =>
  join(workspaceOf(desk, agent), '.latigo', shelf, name)

const mark = ({ store }: Desk, { agent, name }: Skill, state: Skill['state'], time = Date.now()) =>
  store.query(
    'UPDATE skills SET state = ?, time = ? WHERE agent = ? AND name = ?',
    state,
    Math.round(time),
    agent,
    name,
  )

/** False if the name is taken: a proposal never changes, so the owner accepts what they have read. */
export function propose(
  { store }: Desk,
  agent: string,
  { name, description, steps, notes }: Rewrite['skills'][number],
): boolean {
  // The header is the harness's, so that a proposal cannot grant itself tools or hooks.
  const text = `---\nname: ${name}\ndescription: ${JSON.stringify(oneLine(description, 500))}\n---\n\n${steps.trim()}\n`
  const sql = "INSERT OR IGNORE INTO skills VALUES (?, ?, ?, ?, 'proposed', ?) RETURNING name"
  return store.query(sql, agent, name, text, JSON.stringify(notes), Date.now()).length > 0
}

/** Installs a proposal, or brings one back from the archive. Returns its folder. */
export function accept(desk: Desk, agent: string, name: string): string {
  const skill = skillNamed(desk, agent, name)
  const [folder, archived] = [folderOf(desk, skill, 'skills'), folderOf(desk, skill, 'archived-skills')]
  if (existsSync(folder)) throw new UserError(`${folder} exists already, and was left as it is.`)
  mkdirSync(dirname(folder), { recursive: true })
  if (skill.state === 'archived' && existsSync(archived)) renameSync(archived, folder)
  else {
    mkdirSync(folder)
    writeFileSync(join(folder, 'SKILL.md'), skill.text)
  }
  mark(desk, skill, 'installed')
  return folder
}

/** By the logs, so that a use in a terminal counts too. So does an edit. Undefined if it is gone. */
async function lastUse(desk: Desk, skill: Skill): Promise<number | undefined> {
  const edited = statPath(join(folderOf(desk, skill, 'skills'), 'SKILL.md'))?.mtimeMs
  if (edited === undefined) return undefined
  const project = projectFolder(desk.env, workspaceOf(desk, skill.agent))
  const times = [edited]
  for (const [kind, text] of [
    ['call', `Skill:${skill.name}`],
    ['prompt', skill.name],
  ] as const) {
    const search = { text, kinds: [kind], limit: 1, snippets: { count: 1, length: 1 } }
    times.push(...(await desk.kit.searchSessions([project], search)).hits.map(({ session }) => session.updated))
  }
  return Math.max(...times)
}

/** Returns what to tell the owner. It asks no model. */
export async function archiveUnused(desk: Desk): Promise<string[]> {
  const { archiveAfterDays } = desk.config.memory
  const cutoff = Date.now() - archiveAfterDays * DAY_MS
  const news: string[] = []
  for (const skill of desk.store.query<Skill>("SELECT * FROM skills WHERE state = 'installed' AND time < ?", cutoff)) {
    if (!Object.hasOwn(desk.config.agents, skill.agent)) continue
    const used = await lastUse(desk, skill)
    if (used === undefined) mark(desk, skill, 'removed')
    else if (used >= cutoff) mark(desk, skill, 'installed', used)
    else {
      const archived = folderOf(desk, skill, 'archived-skills')
      mkdirSync(dirname(archived), { recursive: true })
      renameSync(folderOf(desk, skill, 'skills'), archived)
      mark(desk, skill, 'archived')
      news.push(
        `The skill ${skill.name} lay unused for ${archiveAfterDays} days, and is now in ${archived}. To bring it back: latigo gateway memory accept ${skill.name} --agent ${skill.agent}`,
      )
    }
  }
  return news
}
