// What the board's tests share: its commands, as a user runs them.
import type { Scenario } from '../support/scenario'

export { gitTest, repository } from '../worktrees/helpers'

type Options = Parameters<Scenario['run']>[1]

export const board = (s: Scenario, args: string[], options: Options = {}) =>
  s.run(['board', ...args], { ...options, model: false })

/** Its standard output. It throws if the command fails. */
export async function boardSays(s: Scenario, args: string[], options?: Options): Promise<string> {
  const { code, stdout, stderr } = await board(s, args, options)
  if (code !== 0) throw new Error(`latigo board ${args.join(' ')} exited with ${code}: ${stderr}`)
  return stdout
}

/** Returns its id. */
export const addTask = async (s: Scenario, ...args: string[]) => (await boardSays(s, ['add', ...args])).trim()

export const tasksOf = async (s: Scenario): Promise<any[]> => JSON.parse(await boardSays(s, ['list', '--json']))

export const taskOf = async (s: Scenario, id: string) => JSON.parse(await boardSays(s, ['show', id, '--json']))
