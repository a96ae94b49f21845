/** Where the work board is. Apart from the board's code, so that asking loads none of it. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { type Env, variable } from '../core/env'
import { latigoHome } from './app'

export const DATABASE_VARIABLE = 'LATIGO_DATABASE_URL'

export const boardFile = (env: Env): string => join(latigoHome(env), 'board', 'board.db')

export const boardExists = (env: Env): boolean => !!variable(env, DATABASE_VARIABLE) || existsSync(boardFile(env))
