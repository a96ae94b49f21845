/** Freezes the system prompt and the tools. */
import { readUserFile } from '../config/user-file'
import { outfitFor, toolsFor } from '../context/outfit'
import { systemPrompt } from '../context/system'
import type { Epoch, Outfit } from '../core/entry'
import type { Model } from '../core/model'
import { isBlank } from '../core/text'
import type { ToolSpec } from '../core/tool'
import { digest } from '../host/digest'
import type { SessionOptions } from './options'
import type { Toolset } from './toolset'

/**
 * Gives the epoch that a model needs in this run, which is the stored one if that serves. The recipe leaves out Latigo's
 * own wording and the tools of servers, so that a session resumed after an update, or without a server, still sends the
 * bytes that it began with.
 */
export function epochMaker(
  stored: Epoch | undefined,
  toolset: Pick<Toolset, 'tools' | 'named' | 'deferral'>,
  options: SessionOptions,
  warn: (message: string) => void,
): (model: Model, window?: number) => Epoch {
  const { tools } = toolset
  const given = (part: 'replace' | 'append') => {
    const file = options.systemPromptFiles[part]
    if (file === undefined) return options.systemPrompt[part]
    const text = readUserFile(file, 'the system prompt file')
    if (isBlank(text)) warn(`The system prompt file ${file} is empty.`)
    return text
  }
  const choice = { replace: given('replace'), append: given('append') }
  const names = [...tools.map(({ name }) => name), ...toolset.deferral.fixedNames]
  const named = options.tools ? [options.tools.toSorted()] : []
  const usual = digest(JSON.stringify([choice, names, options.answerSchema, ...named])).slice(0, 16)
  /** For a session that began without `ToolSearch`, until a server brought tools. */
  const widened = `${usual}+`
  const sent = new Map<string, Epoch>()
  const keep = (epoch: Epoch | undefined) => epoch && sent.set(`${epoch.recipe} ${epoch.outfit}`, epoch)
  keep(stored)
  const own = new Map<Outfit | undefined, ToolSpec[]>()

  /** What servers add is open until the epoch is logged, since the screen asks for one before they are ready. */
  function start(outfit: Outfit | undefined, recipe: string): Pick<Epoch, 'system' | 'tools'> {
    const specs = own.get(outfit) ?? toolsFor(outfit, tools, toolset.named)
    own.set(outfit, specs)
    return {
      system: systemPrompt(choice, outfit === 'compact'),
      tools: toolset.deferral.complete(specs, outfit, recipe === widened),
    }
  }

  return (model, window = model.window ?? Infinity) => {
    const outfit = outfitFor(model, window)
    const logged = toolset.deferral.epoch()
    keep(logged)
    const isWidened = logged?.recipe === widened || (logged?.recipe === usual && toolset.deferral.isOutgrown(logged))
    const recipe = isWidened ? widened : usual
    const { system, tools } = sent.get(`${recipe} ${outfit}`) ?? start(outfit, recipe)
    return { kind: 'epoch', model: model.id, recipe, system, tools, ...(outfit && { outfit }) }
  }
}
