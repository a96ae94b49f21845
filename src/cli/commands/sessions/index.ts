import type { Command } from 'commander'
import type { Context } from '../index'
import { addAdopt } from './adopt'
import { addExport } from './export'
import { addImport } from './import'
import { addHistory, addList } from './list'
import { addPrune } from './prune'
import { addSearch } from './search'
import { addShow } from './show'

type Add = (sessions: Command, context: Context) => void

const SUBCOMMANDS: Add[] = [addList, addShow, addSearch, addExport, addImport, addAdopt, addPrune, addHistory]

export function addSessions(program: Command, context: Context): void {
  const sessions = program.command('sessions').description('find, read, export and prune stored sessions')
  for (const add of SUBCOMMANDS) add(sessions, context)
}
