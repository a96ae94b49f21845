import { modelVariables } from '../config/variables'
import { variable } from '../core/env'
import { UserError } from '../core/errors'
import type { Route } from '../core/model'
import type { Blobs } from '../core/tool'
import { asAnthropicModel, defaultModel, openRoute } from '../providers/routes'
import type { SessionOptions } from './options'

/** The model, then its fallbacks. A resumed session keeps its model unless `--model` names another. */
export function openRoutes(
  options: SessionOptions,
  known: { resumed: string | undefined; setting: string | undefined },
  blobs: Blobs,
): [Route, ...Route[]] {
  const { env, effort, limits } = options
  const claudeVariable = variable(env, 'ANTHROPIC_MODEL')
  const fromEnv = variable(env, 'LATIGO_MODEL') ?? (claudeVariable && asAnthropicModel(claudeVariable))
  const open = (spec: string) => openRoute(spec, env, { ...modelVariables(env), effort }, blobs)
  const routes: [Route, ...Route[]] = [
    open(options.model ?? known.resumed ?? fromEnv ?? known.setting ?? defaultModel(env)),
    ...options.fallbackModels.map(open),
  ]

  const unpriced = routes.find(({ model }) => !model.prices)
  if (unpriced && limits.maxBudgetUsd !== undefined && limits.maxBudgetTokens === undefined)
    throw new UserError(
      `--max-budget-usd cannot be enforced, because the prices of ${unpriced.model.id} are unknown. Use --max-budget-tokens.`,
    )
  return routes
}
