import type { Settings } from '../config/settings'
import { modelVariables } from '../config/variables'
import { type Env, variable } from '../core/env'
import { UserError } from '../core/errors'
import type { Route } from '../core/model'
import type { Blobs } from '../core/tool'
import { asAnthropicModel, defaultModel, openRoute } from '../providers/routes'
import type { SessionOptions } from './options'

interface Known {
  /** With the variables from settings. */
  env: Env
  settings: Settings
  resumed: string | undefined
  blobs: Blobs
}

/** The model, then its fallbacks. A resumed session keeps its model unless `--model` names another. */
export async function openRoutes(
  options: SessionOptions,
  { env, settings, resumed, blobs }: Known,
): Promise<[Route, ...Route[]]> {
  const { limits } = options
  const effort = options.effort ?? settings.get('effortLevel')
  const claudeVariable = variable(env, 'ANTHROPIC_MODEL')
  const fromEnv = variable(env, 'LATIGO_MODEL') ?? (claudeVariable && asAnthropicModel(claudeVariable))
  const open = (spec: string) => openRoute(spec, env, { ...modelVariables(env), effort }, blobs)
  const routes: [Route, ...Route[]] = [
    open(options.model ?? resumed ?? fromEnv ?? settings.get('model') ?? defaultModel(env)),
    ...(options.fallbackModels.length > 0 ? options.fallbackModels : settings.list('fallbackModel')).map(open),
  ]

  const unpriced = routes.find(({ model }) => !model.prices)
  if (unpriced && limits.maxBudgetUsd !== undefined && limits.maxBudgetTokens === undefined)
    throw new UserError(
      `--max-budget-usd cannot be enforced, because the prices of ${unpriced.model.id} are unknown. Use --max-budget-tokens.`,
    )
  return routes
}
