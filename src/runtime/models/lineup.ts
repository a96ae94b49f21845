/** Which models a session asks, and at what effort. A change waits for the next turn. */
import { inForce } from '../../config/settings/precedence'
import type { CacheTerms } from '../../core/cache'
import { variable } from '../../core/env'
import { messageOf, UserError } from '../../core/errors'
import { type Emit, warning, withoutRepeats } from '../../core/event'
import { type Effort, type Model, providerOf, type Route } from '../../core/model'
import type { Blobs } from '../../core/tool'
import { asClaudeModel, CLAUDE_PROVIDERS, targetOf } from '../../providers/names'
import { secretVariables } from '../../providers/profiles'
import { ADAPTERS } from '../../providers/routes'
import type { SessionOptions } from '../options'
import { cacheTermsOf, type Known, type Models, openModels, type Reachable } from './index'

type Chain<Item> = readonly [Item, ...Item[]]

interface Choice {
  first: Reachable
  /** The model, then its fallbacks. */
  routes: Chain<Route>
  terms: CacheTerms
}

export interface Lineup {
  models: Models
  chosen(): Choice
  /** That of the running turn, or else of the last. */
  active(): Choice
  /** For the start of a turn. */
  activate(): Choice
  /** The model that a name stands for. Throws if it cannot be used, as `choose` does. */
  resolve(spec: string): Model
  choose(spec: string, effort: Effort | undefined): Promise<void>
  /** For the session and its later children. Undefined goes back to the budget that it began with. */
  think(budget: number | undefined): Promise<void>
  /** Another model or effort for one turn: the first at whose start `isDue` holds. Throws as `choose` does. */
  lend(spec: string, effort: Effort | undefined, isDue: () => boolean): Promise<void>
  /** For side calls that need little skill. The session's model stands in where no smaller one can be used. */
  small(warn: (message: string) => void): Route
  /** With one choice, for a child. Whatever is not named stays as it is in the running turn. Throws as `choose` does. */
  forChild(spec: string | undefined, effort: Effort | undefined): Promise<Lineup>
  /** A model that the session has left, if it can still be used. */
  former(id: string): Route | undefined
  /** Loads the SDK ahead of the first request, while the caller waits for something else. */
  preload(): Promise<unknown>
}

interface Parts extends Known {
  /** The model that a resumed session had. */
  resumed: string | undefined
  session: { id: string; blobs: Blobs }
  emit: Emit
}

const QUICK = { thinkingBudget: 0 }

/** The model, then its fallbacks. */
export function chainOf(models: Models, { settings }: Known, first: Reachable, given: string[]): Chain<Reachable> {
  const fallbacks = given.length > 0 ? given : inForce(settings, 'fallbackModel').map(({ value }) => value)
  return [first, ...fallbacks.map((spec) => models.find(spec, 'The fallback model'))]
}

export async function openLineup(options: SessionOptions, parts: Parts): Promise<Lineup> {
  const { env, settings, resumed, session, emit } = parts
  const warnOnce = withoutRepeats((message) => emit(warning(message)))
  const models = openModels(options, parts)
  const { effort, ...fixedTerms } = cacheTermsOf(options.effort, parts)

  let thinking: CacheTerms = {}

  function withinBudget(model: Reachable): Reachable {
    const { maxBudgetUsd, maxBudgetTokens } = options.limits
    if (!models.describe(model).prices && maxBudgetUsd !== undefined && maxBudgetTokens === undefined)
      throw new UserError(
        `--max-budget-usd cannot be enforced, because the prices of ${model.id} are unknown. Use --max-budget-tokens.`,
      )
    return model
  }

  function open(model: Reachable, terms: CacheTerms): Route {
    const route = models.open(withinBudget(model), terms, session)
    models.keyring.use(secretVariables(model.profile))
    return route
  }

  async function choiceOf(first: Reachable, effort: Effort | undefined): Promise<Choice> {
    const [, ...fallbacks] = chainOf(models, parts, first, options.fallbackModels)
    await Promise.all([models.lookUp(first, emit), ...fallbacks.map((each) => models.lookUp(each))])
    for (const each of [first, ...fallbacks]) {
      const message = models.warningFor(each)
      if (message) warnOnce(message)
    }
    const terms = { ...fixedTerms, ...thinking, ...(effort && { effort }) }
    return { first, routes: [open(first, terms), ...fallbacks.map((each) => open(each, terms))], terms }
  }

  function smallModelOf({ first }: Choice, warn: (message: string) => void): Reachable {
    const { name: provider, smallModel, imitated } = first.profile
    const fromEnv = CLAUDE_PROVIDERS.includes(provider) && variable(env, 'ANTHROPIC_SMALL_FAST_MODEL')
    const named = fromEnv ? asClaudeModel(fromEnv, models) : settings.get('smallModel')
    // A server that only imitates the vendor has none of its models.
    const isImitation = imitated && !first.endpoint.isOfficial
    const usual = smallModel && !isImitation ? `${provider}/${smallModel}` : first.id
    try {
      return withinBudget(models.find(named ?? usual, 'The small model'))
    } catch (error) {
      if (named) warn(`${messageOf(error)} ${first.id} stands in as the small model.`)
      return first
    }
  }

  /** `sonnet` in a shared file is no reason to send the work to a provider that the user did not pick. */
  function childModel(base: Choice, spec: string): Reachable {
    const isForeign = () => !spec.includes('/') && providerOf(targetOf(spec, models).id) !== providerOf(base.first.id)
    if (spec === 'small' || (spec === 'haiku' && isForeign())) return smallModelOf(base, warnOnce)
    return isForeign() ? base.first : models.find(spec)
  }

  const ofChildren = new Map<string, Promise<Choice>>()
  async function forChild(base: Choice, spec: string | undefined, effort: Effort | undefined): Promise<Lineup> {
    const [first, level] = [spec ? childModel(base, spec) : base.first, effort ?? base.terms.effort]
    const key = `${first.id} ${level}`
    const isSame = first.id === base.first.id && level === base.terms.effort
    if (!isSame && !ofChildren.has(key)) ofChildren.set(key, choiceOf(first, level))
    const choice = (!isSame && (await ofChildren.get(key))) || base
    const fixed = () => choice
    return {
      ...lineup,
      chosen: fixed,
      active: fixed,
      activate: fixed,
      forChild: (...wish) => forChild(choice, ...wish),
    }
  }

  function former(id: string): Route | undefined {
    try {
      return open(models.find(id), active.terms)
    } catch {
      return undefined
    }
  }

  // Their routes open only when they are needed, and a command may come first.
  for (const spec of [resumed, settings.get('smallModel')]) {
    const profile = spec && models.profiles.get(providerOf(asClaudeModel(spec, models)))
    if (profile) models.keyring.use(secretVariables(profile))
  }

  const role = resumed && !options.model ? "Pass --model: this session's model" : undefined
  let chosen = await choiceOf(models.find(options.model ?? resumed ?? models.configured(), role), effort)
  let active = chosen
  let loans: { choice: Choice; isDue(): boolean }[] = []
  const lineup: Lineup = {
    models,
    chosen: () => chosen,
    active: () => active,
    activate() {
      const due = loans.filter(({ isDue }) => isDue())
      loans = loans.filter((loan) => !due.includes(loan))
      const next = due.at(-1)?.choice ?? chosen
      // The built-in model holds gigabytes. If it is still wanted for a side call, it starts again.
      if (active !== next && !next.routes.some(({ model }) => providerOf(model.id) === 'local')) models.close()
      active = next
      return active
    },
    resolve: (spec) => models.describe(models.find(spec), fixedTerms),
    async choose(spec, effort) {
      chosen = await choiceOf(models.find(spec), effort)
    },
    async think(budget) {
      thinking = budget === undefined ? {} : { thinkingBudget: budget }
      ofChildren.clear()
      chosen = await choiceOf(chosen.first, chosen.terms.effort)
    },
    async lend(spec, effort, isDue) {
      const choice = await choiceOf(models.find(spec), effort ?? chosen.terms.effort)
      loans.push({ choice, isDue })
    },
    small: (warn) => open(smallModelOf(active, warn), QUICK),
    forChild: (...wish) => forChild(active, ...wish),
    former,
    preload: () => ADAPTERS[chosen.first.endpoint.protocol](),
  }
  return lineup
}
