import type { Command } from 'commander'
import type { Context } from '../index'
import { addAdopt } from './adopt'
import { addImport } from './import'

type Add = (sessions: Command, context: Context) => void

const SUBCOMMANDS: Add[] = [addImport, addAdopt]

export function addSessions(program: Command, context: Context): void {
  const sessions = program.command('sessions').description('find, read, export and prune stored sessions')
  for (const add of SUBCOMMANDS) add(sessions, context)
}
