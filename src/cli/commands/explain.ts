import type { Command } from 'commander'
import { escaped } from '../../core/inert'
import { explain } from '../../runtime'
import { addOptions, type PermissionFlags, permissionOptions, settingsOptions } from '../flags'
import { permissionRequest } from '../options'
import { jsonLine } from './format'
import type { Context } from './index'

/** Indented, so that no line of a command can pass for a line of the explanation. */
const shown = (text: string) => escaped(text).replaceAll('\n', '\n         ')

export function addPermissions(program: Command, { out, warn, managedFolders }: Context): void {
  const command = program
    .command('permissions')
    .description('look into the permission rules')
    .command('explain')
    .description('say what would happen to a call, part by part, and by which rule')
    .argument('<call>', "written like a rule, such as 'Bash(git push && rm -r x)' or 'Edit(src/a.ts)'")
    .option('--json', 'print JSON')
  addOptions(command, ...permissionOptions(), ...settingsOptions())

  command.action(async (call: string, flags: PermissionFlags & { json?: true }) => {
    const { onlyReads: _, ...explanation } = await explain(call, permissionRequest(flags, managedFolders), warn)
    if (flags.json) return out(jsonLine(explanation))
    const { findings, verdict, mode, suggestions } = explanation
    const parts = findings.map(
      (finding) => `${finding.verdict.padEnd(9)}${shown(finding.subject)}\n         ${shown(finding.reason)}\n`,
    )
    const offer = suggestions.length > 0 ? `To allow it from now on: ${shown(suggestions.join(', '))}\n` : ''
    out(`${parts.join('')}\nVerdict: ${verdict}, in ${mode} mode.\n${offer}`)
  })
}
