/** Which model `local/…` means. Every start loads this, so it stays small and synchronous. */

import { join, resolve } from 'node:path'
import type { Env } from '../../core/env'
import { UserError } from '../../core/errors'
import type { Traits } from '../../core/model'
import { userHome } from '../../host/app'
import { isAppleSilicon, usableMemory } from '../../host/machine'
import { namesIn } from '../../host/paths'
import { isPath, modelsAmong, modelsFolder } from './files'

const GIB = 2 ** 30
/** What the runtime is asked for. It gives less if the model was trained on less, or if memory is short. */
export const USUAL_WINDOW = 32_768

const qwen = (label: string, bytes: number) => ({ name: `unsloth/${label}-GGUF`, label, bytes })

/** Each mark is a little under a size that is sold, since firmware and graphics take their share. */
export function defaultFor(memory: number, isAppleSilicon: boolean): ReturnType<typeof qwen> {
  if (memory < 14 * GIB) return qwen('Qwen3.5-4B', 2.8e9)
  if (memory < 30 * GIB) return qwen('Qwen3.5-9B', 5.7e9)
  // A dense model of this size needs a GPU, and only Apple's is sure to reach that much memory.
  return isAppleSilicon ? qwen('Qwen3.8-27B', 17.1e9) : qwen('Qwen3.6-35B-A3B', 22.1e9)
}

const usualModel = () => defaultFor(usableMemory(), isAppleSilicon())

/** The full name for what follows `local/`, which is empty for the default. */
export function localName(given: string, { env, cwd }: { env: Env; cwd: string }): string {
  if (!given) return usualModel().name
  if (isPath(given)) return given.startsWith('~/') ? join(userHome(env), given.slice(2)) : resolve(cwd, given)
  if (/^\w[\w.-]*\/\w[\w.-]*(:[\w.-]+)?$/.test(given)) return given
  throw new UserError(
    `"local/${given}" names no model. Write local for the default, local/ORG/REPO or local/ORG/REPO:QUANT for one on Hugging Face, or local/PATH.gguf for a file.`,
  )
}

export const LOCAL_TRAITS: Traits = {
  window: USUAL_WINDOW,
  maxOutput: 8192,
  prices: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  images: false,
  toolCalls: 'native',
  prompt: 'compact',
}

/** The names of those that are on disk. */
export function downloadedModels(home: string): string[] {
  const inside = (...names: string[]) => namesIn(join(modelsFolder(home), ...names)).sort()
  return inside()
    .flatMap((owner) => inside(owner).map((repository) => `${owner}/${repository}`))
    .filter((name) => modelsAmong(inside(name)).length > 0)
}

/** The default for this machine, and about how many bytes are still to be downloaded for it. */
export function localOffer(home: string): { name: string; label: string; downloadBytes: number } {
  const { name, label, bytes } = usualModel()
  return { name, label, downloadBytes: downloadedModels(home).includes(name) ? 0 : bytes }
}
