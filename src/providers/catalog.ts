/** What is known about models, as data. A model that is not here still works, with its cost unknown. */
import { EFFORTS, type Model, type Prices } from '../core/model'

export type Traits = Omit<Model, 'id' | 'name'>

const prices = (input: number, output: number, cacheRead: number, long?: Prices['long']): Prices => ({
  input,
  output,
  cacheRead,
  cacheWrite: input * 1.25,
  ...(long && { long }),
})

/** Anthropic's one-hour cache costs more to write, and the same to read. */
export const withHourCache = (usual: Prices): Prices => ({ ...usual, cacheWrite: usual.input * 2 })

const claude = (cost: Prices, efforts: Traits['efforts'] = EFFORTS): Traits => ({
  window: 1_000_000,
  output: { usual: 32_000, most: 128_000 },
  prices: cost,
  thinking: 'adaptive',
  efforts,
})

const gpt = (input: number, output: number, cacheRead: number): Traits => ({
  output: { usual: 32_000, most: 128_000 },
  prices: prices(input, output, cacheRead, { above: 272_000, input: 2, output: 1.5 }),
  toolsExcludeReasoning: true,
})

const WITHOUT_XHIGH = EFFORTS.filter((effort) => effort !== 'xhigh')

export const CATALOG: Readonly<Record<string, Traits>> = {
  'anthropic/claude-opus-5-6': claude(prices(4, 20, 0.2)),
  'anthropic/claude-opus-5-5': claude(prices(4, 20, 0.2)),
  'anthropic/claude-opus-5': claude(prices(5, 25, 0.5)),
  'anthropic/claude-opus-4-8': claude(prices(5, 25, 0.5)),
  'anthropic/claude-opus-4-7': claude(prices(5, 25, 0.5)),
  'anthropic/claude-opus-4-6': claude(prices(5, 25, 0.5), WITHOUT_XHIGH),
  'anthropic/claude-sonnet-5-6': claude(prices(2, 10, 0.1)),
  'anthropic/claude-sonnet-5-5': claude(prices(2, 10, 0.1)),
  'anthropic/claude-sonnet-5': claude(prices(2, 10, 0.2)),
  'anthropic/claude-sonnet-4-6': claude(prices(3, 15, 0.3), WITHOUT_XHIGH),
  'anthropic/claude-fable-5-2': claude(prices(8, 40, 0.2)),
  'anthropic/claude-fable-5-1': claude(prices(10, 50, 0.25)),
  'anthropic/claude-haiku-5-5': claude(prices(0.1, 0.5, 0.01, { above: 100_000, input: 5, output: 5 })),
  'anthropic/claude-haiku-4-5': {
    window: 200_000,
    output: { usual: 32_000, most: 64_000 },
    prices: prices(1, 5, 0.1),
    thinking: 'budget',
    efforts: [],
  },
  'openai/gpt-6.1-terra': gpt(1, 5, 0.05),
  'openai/gpt-6-luna': gpt(0.1, 0.5, 0.01),
  'openai/gpt-5.5': gpt(5, 30, 0.5),
}

/** A first cap that almost every server accepts. */
export const UNKNOWN: Traits = { output: { usual: 8192, most: 32_000 } }

/** Each family's current model. `ANTHROPIC_DEFAULT_<FAMILY>_MODEL` replaces it. */
export const FAMILIES: Readonly<Record<string, string>> = {
  sonnet: 'claude-sonnet-5-6',
  opus: 'claude-opus-5-6',
  haiku: 'claude-haiku-5-5',
  fable: 'claude-fable-5-2',
}

export const FAMILY_ALIASES: Readonly<Record<string, string>> = { default: 'sonnet', opusplan: 'sonnet' }
