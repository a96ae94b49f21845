/** A model, its key and the sandbox: what a new user is asked once. */
import { keyProblem, storeKey } from '../../config/auth'
import { peekSettings } from '../../config/settings/peek'
import { UserError } from '../../core/errors'
import { providerOf } from '../../core/model'
import { findSession, latestSession } from '../../session/catalog'
import { entriesBackward, liveBranch } from '../../session/read'
import { variablesOf } from '../environment'
import { openModels } from '../models'
import type { SessionOptions } from '../options'
import { lacksKey, type ModelChoice, modelChoices, type Situation } from './choices'

export interface FirstRun {
  models: ModelChoice[]
  sandbox: 'decided' | 'available' | { problem: string; remedy: string }
}

export interface FirstRunAnswers {
  /** One of `FirstRun.models`. */
  choice: ModelChoice
  name?: string | undefined
  key?: string | undefined
  url?: string | undefined
  sandbox?: boolean | undefined
}

async function situationOf(options: SessionOptions): Promise<Situation & { isComplete: boolean }> {
  const { settings, isComplete } = await peekSettings(options)
  const known = { settings, env: variablesOf(options.env, settings) }
  return { ...known, options, isComplete, models: openModels(options, known) }
}

/** By its last reply, since its epoch may be a whole log away. */
function resumedModel({ session: { from }, env, cwd }: SessionOptions): string | undefined {
  if (from === 'new') return undefined
  const place = from === 'latest' ? latestSession(env, cwd) : findSession(env, cwd, from.key)
  for (const entry of place ? liveBranch(entriesBackward(place.log)) : [])
    if (entry.kind === 'assistant' || entry.kind === 'epoch') return entry.model
  return undefined
}

async function probeSandbox({ options, settings }: Situation): Promise<FirstRun['sandbox']> {
  const { sandboxProblem } = await import('../../host/sandbox/check')
  const isWeaker = settings.get('sandbox.enableWeakerNestedSandbox')
  return (await sandboxProblem(options.env, { isWeaker })) ?? 'available'
}

/** Undefined if there is nothing to ask, and for a fault that no answer would mend, which the session names. */
export async function firstRun(options: SessionOptions): Promise<FirstRun | undefined> {
  // The answers go to the user's settings.
  if (options.settingSources && !options.settingSources.includes('user')) return undefined
  try {
    const situation = await situationOf(options)
    if (!situation.isComplete) return undefined
    const chosen = options.model ?? resumedModel(options) ?? situation.models.configured()
    const isDecided = situation.settings.get('sandbox.enabled') !== undefined
    if (!lacksKey(situation, chosen) && isDecided) return undefined
    return { models: modelChoices(situation, chosen), sandbox: isDecided ? 'decided' : await probeSandbox(situation) }
  } catch (error) {
    if (error instanceof UserError) return undefined
    throw error
  }
}

/** Whether a new session would fail for want of a key. */
export async function needsKey(options: SessionOptions): Promise<boolean> {
  const situation = await situationOf(options)
  return lacksKey(situation, options.model ?? situation.models.configured())
}

function checkedKey({ choice, key = '' }: FirstRunAnswers): string | undefined {
  if (!choice.needsKey && key.trim() === '') return undefined
  const problem = keyProblem(key.trim())
  if (problem) throw new UserError(`The key ${problem}. Paste it again.`)
  return key.trim()
}

function checkedUrl({ choice, url: given = '' }: FirstRunAnswers): string | undefined {
  if (!choice.needsUrl) return undefined
  const url = given.trim()
  if (/^https?:\/\/\S+$/i.test(url) && URL.canParse(url)) return url
  throw new UserError(
    `The server's address ${url ? `"${url}" is not an http:// or https:// URL` : 'is blank'}. Write it like http://localhost:8080/v1${choice.model ? '' : ', or name the server, as in ollama/NAME'}.`,
  )
}

function checkedModel({ choice, name: given = '' }: FirstRunAnswers): string {
  if (choice.model !== undefined) return choice.model
  const name = given.trim()
  if (name === '') throw new UserError("The model's name is blank. Write it as the server lists it.")
  if (/\p{Cc}/u.test(name)) throw new UserError("The model's name has a line break or a control character inside.")
  // A server's own name for it may start with `openai/` too, and is sent as it is.
  return `${choice.provider}/${name}`
}

/** A name like `ollama/NAME`, which needs no address, since such a server has a usual one. */
function serverModel({ choice, name = '' }: FirstRunAnswers, { models }: Situation): string | undefined {
  const isOnServer = choice.model === undefined && models.profiles.get(providerOf(name.trim()))?.server
  return isOnServer ? name.trim() : undefined
}

/** Saves nothing unless every answer is good. Returns the model, if this run needs it as `--model` for it to win. */
export async function finishFirstRun(
  answers: FirstRunAnswers,
  options: SessionOptions,
  warn: (message: string) => void,
): Promise<string | undefined> {
  const before = await situationOf(options)
  const onServer = serverModel(answers, before)
  const url = onServer && !answers.url ? undefined : checkedUrl(answers)
  const [model, key] = [onServer ?? checkedModel(answers), checkedKey(answers)]
  const provider = providerOf(model)
  // For what it throws, such as that the model is not allowed.
  if (!url || before.models.profiles.has(provider)) lacksKey(before, model)

  const { setSetting } = await import('../configure')
  const save = (name: string, text: string) => setSetting({ key: name, text, scope: 'user' }, options, warn)
  if (key) await storeKey(answers.choice.provider, key, options.env)
  if (url) await save(provider === 'openai' ? 'env.OPENAI_BASE_URL' : `providers.${provider}.baseUrl`, url)
  if (model !== (options.model ?? before.models.configured())) await save('model', model)
  if (answers.sandbox !== undefined) await save('sandbox.enabled', String(answers.sandbox))

  const winner = options.model ?? resumedModel(options) ?? (await situationOf(options)).models.configured()
  return winner === model ? undefined : model
}
