/** The work board's entry. */
import { join } from 'node:path'
import type { Board } from '../../core/board'
import { type Env, variable } from '../../core/env'
import { latigoHome } from '../../host/app'
import { boardOver } from './board'
import { DATABASE_VARIABLE } from './repository'
import { openSqlite } from './sqlite'

export { type Repository, repositoryAt } from './repository'

export async function openBoard(env: Env): Promise<Board> {
  const url = variable(env, DATABASE_VARIABLE)
  if (url) return boardOver(await (await import('./postgres')).openPostgres(url, DATABASE_VARIABLE))
  return boardOver(openSqlite(join(latigoHome(env), 'board', 'board.db')))
}
