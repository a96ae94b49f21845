/** The work board's entry. */
import { join } from 'node:path'
import type { Board } from '../../core/board'
import type { Env } from '../../core/env'
import { latigoHome } from '../../host/app'
import { boardOver } from './board'
import { openSqlite } from './sqlite'

export { type Repository, repositoryAt } from './repository'

export async function openBoard(env: Env): Promise<Board> {
  return boardOver(openSqlite(join(latigoHome(env), 'board', 'board.db')))
}
