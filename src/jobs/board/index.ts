/** The work board's entry. */
import type { Board } from '../../core/board'
import { type Env, variable } from '../../core/env'
import { boardFile, DATABASE_VARIABLE } from '../../host/board-place'
import { boardOver } from './board'
import { openSqlite } from './sqlite'

export { type Repository, repositoryAt } from './repository'

export async function openBoard(env: Env): Promise<Board> {
  const url = variable(env, DATABASE_VARIABLE)
  if (url) return boardOver(await (await import('./postgres')).openPostgres(url, DATABASE_VARIABLE))
  return boardOver(openSqlite(boardFile(env)))
}
