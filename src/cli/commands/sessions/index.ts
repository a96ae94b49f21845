import type { Command } from 'commander'
import type { Context } from '../index'

type Add = (sessions: Command, context: Context) => void

const SUBCOMMANDS: Add[] = []

export function addSessions(program: Command, context: Context): void {
  const sessions = program.command('sessions').description('find, read, export and prune stored sessions')
  for (const add of SUBCOMMANDS) add(sessions, context)
}
