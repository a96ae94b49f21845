import type { Command } from 'commander'
import { escaped } from '../../core/inert'
import { loadDoctor } from '../../runtime'
import { addOptions, type ExtensionFlags, extensionOptions, settingsOptions } from '../flags'
import { extensionRequest } from '../options'
import type { Context } from './index'

export function addDoctor(program: Command, { out, fail, managedFolders }: Context): void {
  const command = program
    .command('doctor')
    .description('check the set-up, and say how to mend it')
    .option('--model <model>', 'check the credentials for this model')
  addOptions(command, ...settingsOptions(), ...extensionOptions())

  command.action(async (flags: ExtensionFlags & { model?: string }) => {
    const { diagnose } = await loadDoctor()
    const findings = await diagnose({ ...extensionRequest(flags, managedFolders), model: flags.model })
    for (const { status, check, detail, remedy } of findings) {
      const lines = [detail, remedy ?? []].flat().flatMap((text) => text.split('\n').map(escaped))
      out(`${status.padEnd(6)}${check.padEnd(12)}${lines.join(`\n${' '.repeat(18)}`)}\n`)
    }
    if (findings.some(({ status }) => status === 'fail')) fail()
  })
}
