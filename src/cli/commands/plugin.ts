import { type Command, Option } from 'commander'
import { isObject, parseJson } from '../../core/content'
import { UserError } from '../../core/errors'
import { visible } from '../../core/inert'
import { count } from '../../core/text'
import { userHome } from '../../host/app'
import { readSecret } from '../../host/secret-input'
import { isTyped, readAnswer } from '../../host/stdio'
import { loadPluginAdmin } from '../../runtime'
import { addOptions, type SettingsFlags, settingsOptions } from '../flags'
import { permissionRequest } from '../options'
import { repeated } from '../values'
import { confirm } from './confirm'
import { jsonLine } from './format'
import type { Context } from './index'

type Admin = Awaited<ReturnType<typeof loadPluginAdmin>>
type Desk = Parameters<Admin['install']>[0]
type Scope = 'user' | 'project' | 'local'
type Flags = SettingsFlags & { scope?: Scope; yes?: true; json?: true }

const scopeOption = (about: string) => new Option('-s, --scope <scope>', about).choices(['user', 'project', 'local'])

function toolsFor(context: Context) {
  const { out, warn, fail, managedFolders } = context
  const say = (line: string) => out(`${visible(line)}\n`)
  const talk = (flags: Flags) => ({
    request: permissionRequest(flags, managedFolders),
    say,
    warn,
    async approve(question: string) {
      if (flags.yes || (await confirm(visible(question), context))) return true
      say('Nothing was installed.')
      fail()
      return false
    },
  })
  return {
    say,
    show: (flags: Flags, rows: unknown, lines: string[]) => (flags.json ? out(jsonLine(rows)) : lines.forEach(say)),
    async read(flags: Flags) {
      const admin = await loadPluginAdmin()
      return [admin, await admin.currentState(talk(flags))] as const
    },
    async change(flags: Flags, work: (admin: Admin, desk: Desk) => Promise<unknown>) {
      const admin = await loadPluginAdmin()
      await admin.atDesk(talk(flags), async (desk) => void (await work(admin, desk)))
    },
  }
}

async function askValue({ key, isSecret }: { key: string; isSecret: boolean }, { out }: Context): Promise<string> {
  if (!isSecret && isTyped()) out(`${key}: `)
  const value = isSecret ? await readSecret(`${key} (it is not shown): `, out) : await readAnswer()
  if (!value?.trim()) throw new UserError(`No value was given for ${key}, so nothing was changed.`)
  return value
}

async function valuesOnStdin({ out }: Context): Promise<string[]> {
  const given = parseJson((await readSecret('The values, as JSON: ', out)) ?? '')
  if (!isObject(given)) throw new UserError('--values-stdin takes a JSON object, as in {"key":"value"}.')
  return Object.entries(given).map(([key, value]) => `${key}=${value ?? ''}`)
}

function addChanges(plugin: Command, context: Context): void {
  const { change } = toolsFor(context)
  plugin
    .command('install')
    .alias('i')
    .description('show what a plugin will run, ask, and install it')
    .argument('<plugin>', 'name@marketplace, a name, ./folder, owner/repo, a git address or npm:package')
    .addOption(scopeOption('for whom').default('user'))
    .option('--config <key=value>', 'set one of its options; it can be repeated', repeated)
    .option('--marketplace <source>', 'add this marketplace, and install from it')
    .option('-y, --yes', 'do not ask')
    .action((text: string, flags: Flags & { scope: Scope }) =>
      change(flags, (admin, desk) => admin.install(desk, text, flags)),
    )
  plugin
    .command('update')
    .description('fetch a plugin again, or all of them; show what changed plugins will run, and ask')
    .argument('[plugin]')
    .addOption(scopeOption('only this install'))
    .option('-y, --yes', 'do not ask')
    .action((text: string | undefined, flags: Flags) =>
      change(flags, (admin, desk) => admin.update(desk, text, flags.scope)),
    )
  plugin
    .command('uninstall')
    .alias('remove')
    .description('remove a plugin, with its options and its data')
    .argument('<plugin>')
    .addOption(scopeOption('which install, if there are several'))
    .option('--keep-data', 'leave its data folder')
    .addOption(new Option('-y, --yes').hideHelp())
    .action((text: string, flags: Flags & { keepData?: true }) =>
      change(flags, (admin, desk) => admin.uninstall(desk, text, flags.scope, !!flags.keepData)),
    )
  plugin
    .command('enable')
    .description('turn a plugin on')
    .argument('<plugin>')
    .addOption(scopeOption('in which settings; by default, those that decide now'))
    .action((text: string, flags: Flags) =>
      change(flags, (admin, desk) => admin.setEnabled(desk, text, true, flags.scope)),
    )
  plugin
    .command('disable')
    .description('turn a plugin off')
    .argument('[plugin]')
    .option('-a, --all', 'every plugin')
    .addOption(scopeOption('in which settings; by default, those that decide now'))
    .action((text: string | undefined, flags: Flags & { all?: true }) => {
      if (!text === !flags.all) throw new UserError('Name a plugin, or else pass --all.')
      return change(flags, (admin, desk) => admin.setEnabled(desk, text, false, flags.scope))
    })
  plugin
    .command('configure')
    .description("show a plugin's options, or set them")
    .argument('<plugin>', 'a name, or ./folder for one that --plugin-dir loads')
    .argument('[values...]', 'key=value; key= to clear it; a key alone to type the value or pipe it in')
    .option('--values-stdin', 'read a JSON object of values from standard input')
    .action(async (text: string, words: string[], flags: Flags & { valuesStdin?: true }) => {
      const all = flags.valuesStdin ? [...words, ...(await valuesOnStdin(context))] : words
      await change(flags, (admin, desk) => admin.configure(desk, text, all, (option) => askValue(option, context)))
    })
}

function addReports(plugin: Command, context: Context): void {
  const { read, show, say } = toolsFor(context)
  plugin
    .command('list')
    .description('show the plugins for this folder, and what is wrong with any')
    .option('--available', 'show what the marketplaces offer too')
    .option('--json', 'print JSON')
    .action(async (flags: Flags & { available?: true }) => {
      const [admin, state] = await read(flags)
      const [installed, lines] = [admin.pluginRows(state), admin.pluginLines(state)]
      if (!flags.available) return show(flags, installed, lines)
      const available = admin.availableRows(state, context.warn)
      const offers = available.map(({ id, description }) => `${id}  ${description}`.trimEnd())
      show(flags, { installed, available }, [...lines, '', 'Available:', ...offers])
    })
  plugin
    .command('details')
    .description('show what a plugin runs and adds')
    .argument('<plugin>', 'a name, or ./folder')
    .action(async (text: string, flags: Flags) => {
      const [admin, state] = await read(flags)
      admin.details(state, text).forEach(say)
    })
  plugin
    .command('validate')
    .description('check a plugin or a marketplace, and run nothing')
    .argument('<path>')
    .option('--strict', 'fail on warnings too')
    .option('--json', 'print JSON')
    .action(async (path: string, flags: Flags & { strict?: true }) => {
      const { cwd, env } = permissionRequest(flags, context.managedFolders)
      const { errors, warnings } = (await loadPluginAdmin()).validate(path, { cwd, home: userHome(env) })
      const success = errors.length === 0 && !(flags.strict && warnings.length > 0)
      show(flags, { success, errors, warnings }, [
        ...errors.map((each) => `error: ${each}`),
        ...warnings.map((each) => `warning: ${each}`),
        `${success ? 'Valid' : 'Not valid'}: ${count(errors.length, 'error')}, ${count(warnings.length, 'warning')}.`,
      ])
      if (!success) context.fail()
    })
}

function addMarketplace(market: Command, context: Context): void {
  const { change, read, show } = toolsFor(context)
  market
    .command('add')
    .description('add a marketplace; none of its plugins is installed')
    .argument('<source>', 'a folder, owner/repo, a git address, npm:package or the address of a marketplace.json')
    .addOption(scopeOption('in which settings').default('user'))
    .option('--sparse <paths...>', 'keep only these folders of a repository')
    .action((text: string, flags: Flags & { scope: Scope; sparse?: string[] }) =>
      change(flags, (admin, desk) => admin.addMarket(desk, text, flags.scope, flags.sparse)),
    )
  market
    .command('list')
    .description('show the marketplaces')
    .option('--json', 'print JSON')
    .action(async (flags: Flags) => {
      const [admin, state] = await read(flags)
      show(flags, admin.marketRows(state), admin.marketLines(state))
    })
  market
    .command('update')
    .description('fetch a marketplace again, or all of them; installed plugins stay as they are')
    .argument('[name]')
    .action((name: string | undefined, flags: Flags) => change(flags, (admin, desk) => admin.updateMarkets(desk, name)))
  market
    .command('remove')
    .alias('rm')
    .description('remove a marketplace, and the plugins that Latigo installed from it')
    .argument('<name>')
    .action((name: string, flags: Flags) => change(flags, (admin, desk) => admin.removeMarket(desk, name)))
}

export function addPlugin(program: Command, context: Context): void {
  const plugin = program.command('plugin').alias('plugins').description('install, list and check plugins')
  addChanges(plugin, context)
  addReports(plugin, context)
  const market = plugin.command('marketplace').description('add, list, update and remove marketplaces')
  addMarketplace(market, context)
  for (const command of [...plugin.commands, ...market.commands].filter((each) => each !== market))
    addOptions(command, ...settingsOptions())
}
