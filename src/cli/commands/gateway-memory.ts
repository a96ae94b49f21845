import type { Command } from 'commander'
import { escaped } from '../../core/inert'
import type { openMemoryCommands } from '../../gateway/memory/commands'
import type { Flags } from '../flags'
import { sessionOptions } from '../options'
import type { Context } from './index'

type Memory = Awaited<ReturnType<typeof openMemoryCommands>>

export function addMemory(gateway: Command, { out, managedFolders }: Context): void {
  const memory = gateway.command('memory').description("an agent's notes, memory files and skills")

  function add(
    usage: string,
    description: string,
    act: (memory: Memory, command: Command) => string[] | Promise<string[]>,
  ) {
    const command = memory.command(usage).description(description).option('--agent <name>', 'whose', 'main')
    return command.action(async () => {
      const { openMemoryCommands } = await import('../../gateway/memory/commands')
      using opened = await openMemoryCommands(
        sessionOptions(gateway.opts<Flags>(), managedFolders),
        command.opts().agent,
      )
      for (const line of await act(opened, command)) out(`${escaped(line)}\n`)
    })
  }

  add('notes', 'show the newest notes, where each came from and where it went', ({ notes }, command) =>
    notes(!!command.opts().json),
  ).option('--json', 'all of them, as JSON')
  add('consolidate', 'merge the waiting notes into the memory files now', ({ consolidate }) => consolidate())
  add('restore', 'bring back the memory files from before the last consolidation', ({ restore }) => restore())
  add('skills [name]', 'list the skills that the agent has proposed, or show one', ({ skills }, { args }) =>
    skills(args[0]),
  )
  add('accept <name>', 'install a proposed skill, or bring back an archived one', ({ accept }, { args }) =>
    accept(String(args[0])),
  )
}
