import type { Command } from 'commander'
import { UserError } from '../../core/errors'
import { escaped } from '../../core/inert'
import { readSecret } from '../../host/secret-input'
import { isTyped, readAnswer } from '../../host/stdio'
import { type Auth, type KeyStatus, loadAuth } from '../../runtime'
import { addOptions, type SettingsFlags, settingsOptions } from '../flags'
import { permissionRequest } from '../options'
import type { Context } from './index'

/** `howElse` is for when there is no terminal to ask on. */
async function pick(question: string, names: string[], howElse: string, { out }: Context): Promise<string> {
  if (!isTyped()) throw new UserError(`Name one of ${names.join(', ')}, as in: ${howElse}`)
  const list = names.map((name, index) => `${String(index + 1).padStart(3)}  ${escaped(name)}\n`)
  out(`${list.join('')}${question} Type its number or name: `)
  const answer = (await readAnswer())?.trim()
  if (!answer) throw new UserError('No provider was chosen, so nothing was changed.')
  return names[Number(answer) - 1] ?? answer
}

async function login(auth: Auth, name: string | undefined, context: Context): Promise<void> {
  const { out, warn } = context
  const names = auth.providers.flatMap(({ provider, ownCredentials }) => (ownCredentials ? [] : provider))
  if (!name && isTyped())
    out('Bedrock and Vertex AI use your cloud credentials. For a Bedrock API key, answer bedrock.\n')
  const chosen = name ?? (await pick('Which provider?', names, 'latigo auth login anthropic < key.txt', context))
  const { provider, label, source, from, isStored, keysPage, model } = auth.find(chosen)
  const where = keysPage ? `Keys come from ${keysPage}.\n` : ''
  const key = await readSecret(`${where}Paste the key for ${escaped(label)} (it is not shown): `, out)
  if (key === undefined) throw new UserError('No key was given, so nothing was changed.')
  await auth.store(provider, key)
  out(`${isStored ? 'Replaced' : 'Stored'} the key for ${escaped(label)} in ${escaped(auth.file)}.\n`)
  out(`To use it: latigo --model ${escaped(model)}\n`)
  if (source && source !== 'stored') warn(`${from} is set, and wins over the stored key until you unset it.`)
}

async function logout(auth: Auth, name: string | undefined, context: Context): Promise<void> {
  const { stored, providers, file } = auth
  const [only, ...others] = stored
  if (only === undefined) return context.out('No key is stored.\n')
  const chosen =
    name ?? (others.length > 0 ? await pick('Whose key?', stored, `latigo auth logout ${only}`, context) : only)
  const provider = stored.includes(chosen) ? chosen : auth.find(chosen).provider
  if (!stored.includes(provider)) return context.out(`No key is stored for ${escaped(provider)}.\n`)
  await auth.remove(provider)
  context.out(`Removed the ${escaped(provider)} key from ${escaped(file)}. It stays valid until you revoke it.\n`)
  const { source, from } = providers.find((each) => each.provider === provider) ?? {}
  if (source && source !== 'stored') context.warn(`${from} is still set, so Latigo still has a key for ${provider}.`)
}

function sourceText({ source, from, isStored, isOptional, ownCredentials }: KeyStatus): string {
  if (source === 'stored') return `stored in ${from}`
  if (source) return `from ${from}${isStored ? ', which wins over the stored key' : ''}`
  return ownCredentials ? `uses ${ownCredentials}` : `no key${isOptional ? ' (optional)' : ''}`
}

const statusJson = ({ provider, source, from, isStored }: KeyStatus) => ({
  provider,
  source: source ?? null,
  from: from ?? null,
  stored: isStored,
})

function status({ providers, stored, check, file }: Auth, isJson: boolean, { out, warn, fail }: Context): void {
  for (const { provider, source } of providers) if (source === 'stored') check(provider)
  const width = Math.max(...providers.map(({ provider }) => provider.length))
  const lines = isJson
    ? [JSON.stringify(providers.map(statusJson))]
    : providers.map((each) => `${each.provider.padEnd(width)}  ${sourceText(each)}`)
  out(`${lines.map(escaped).join('\n')}\n`)
  const unknown = stored.filter((name) => !providers.some(({ provider }) => provider === name))
  // Not by name: in a file that was edited wrongly, the name may be the key.
  if (unknown.length > 0) warn(`${file} also has keys that belong to no provider here (${unknown.length}).`)
  if (providers.some(({ source }) => source)) return
  warn('No provider has a key. Store one with latigo auth login, or use --model local, which needs none.')
  fail()
}

export function addAuth(program: Command, context: Context): void {
  const auth = program.command('auth').description("store, remove and list the providers' keys")
  const open = async (flags: SettingsFlags) =>
    (await loadAuth()).openAuth(permissionRequest(flags, context.managedFolders), context.warn)

  auth
    .command('login')
    .description('store a key, from a hidden prompt or from standard input')
    .argument('[provider]', 'such as anthropic, openai or google')
    // Or the parser's complaint would repeat the key.
    .allowExcessArguments()
    .allowUnknownOption()
    .action(async (name: string | undefined, flags: SettingsFlags, { args }: Command) => {
      if (args.length > 1 || name?.startsWith('-'))
        throw new UserError(
          "Name only the provider. A key is never an argument, which the shell's history and other users could see: type it at the prompt, or pipe it in.",
        )
      await login(await open(flags), name, context)
    })
  auth
    .command('logout')
    .description('remove a stored key')
    .argument('[provider]', 'needed if several keys are stored')
    .action(async (name: string | undefined, flags: SettingsFlags) => logout(await open(flags), name, context))
  auth
    .command('status')
    .description("say where each provider's key comes from")
    .option('--json', 'print JSON')
    .action(async (flags: SettingsFlags & { json?: true }) => status(await open(flags), !!flags.json, context))
  for (const command of auth.commands) addOptions(command, ...settingsOptions())
}
