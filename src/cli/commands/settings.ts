import { type Command, Option } from 'commander'
import { loadConfigure, type ShownSetting } from '../../runtime'
import { addOptions, type SettingsFlags, settingsOptions } from '../flags'
import { permissionRequest } from '../options'
import { jsonLine } from './format'
import type { Context } from './index'
import { settingLines } from './setting-lines'

type ShowFlags = SettingsFlags & { json?: true; scope?: string }
type ChangeFlags = { scope: 'user' | 'project' | 'local' }

const scopeOption = (about: string) => new Option('--scope <scope>', about).choices(['user', 'project', 'local'])

export function addConfig(program: Command, { out, warn, fail, managedFolders }: Context): void {
  const config = program.command('config').description('show and change settings')
  const request = (flags: SettingsFlags = {}) => permissionRequest(flags, managedFolders)

  async function show(flags: ShowFlags, key?: string): Promise<ShownSetting[]> {
    const all = await (await loadConfigure()).showSettings(request(flags), warn, key)
    const settings = all.filter(({ layer }) => layer === (flags.scope ?? layer))
    out(flags.json ? jsonLine(settings) : settingLines(settings))
    return settings
  }

  const get = config
    .command('get')
    .description('show the values of one setting or group, each with its layer and file')
    .argument('<key>', 'such as model, permissions.allow, env.NAME or sandbox')
    .action(async (key: string, flags: ShowFlags) => {
      if ((await show(flags, key)).length > 0) return
      warn(`${key} is not set.`)
      fail()
    })
  const list = config
    .command('list')
    .description('show every value, with secrets masked')
    .action(async (flags: ShowFlags) => {
      if ((await show(flags)).length === 0 && !flags.json) out('Nothing is set.\n')
    })
  for (const command of [get, list])
    addOptions(command, new Option('--json', 'print JSON'), scopeOption('only this layer'), ...settingsOptions())

  const set = config
    .command('set')
    .description('set a value, or add an item to a list')
    .argument('<key>')
    .argument('<value>')
    .action(async (key: string, text: string, { scope }: ChangeFlags) => {
      const file = await (await loadConfigure()).setSetting({ key, text, scope }, request(), warn)
      out(`Saved ${key} in ${file}.\n`)
    })
  const unset = config
    .command('unset')
    .description('remove a setting, or one item of a list')
    .argument('<key>')
    .argument('[item]')
    .action(async (key: string, item: string | undefined, { scope }: ChangeFlags) => {
      const file = await (await loadConfigure()).unsetSetting({ key, item, scope }, request(), warn)
      out(`Removed ${item ?? key} from ${file}.\n`)
    })
  for (const command of [set, unset]) command.addOption(scopeOption("which of Latigo's files").default('user'))
}
