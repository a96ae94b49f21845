import type { Command } from 'commander'
import { visible } from '../../core/inert'
import type { Prices } from '../../core/model'
import { formatBytes, formatTokens } from '../../core/text'
import { columnsOf } from '../../host/width'
import { type ListedModel, loadListing, type ModelReport, type ProviderReport } from '../../runtime'
import { addOptions, type SettingsFlags, settingsOptions } from '../flags'
import { permissionRequest } from '../options'
import { jsonLine } from './format'
import type { Context } from './index'

/** Without a filter, one long list would push all the others off the screen. */
const MOST_ROWS = 25
/** A longer name moves only its own row's columns. */
const WIDEST_CELL = 50
const HEADINGS = ['  --model', 'Window', 'Output', '$ in / out', '']

const tokensText = (tokens: number | undefined) => (tokens === undefined ? '?' : formatTokens(tokens))

const pricesText = (prices: Prices | undefined) =>
  !prices ? '?' : prices.input + prices.output === 0 ? 'free' : `${prices.input} / ${prices.output}`

function cellsOf(model: ListedModel): string[] {
  const { id, isDefault, window, maxOutput, prices, images, thinking, efforts, toolCalls, downloadBytes } = model
  const notes = [
    images && 'images',
    (thinking || efforts?.length) && 'reasoning',
    toolCalls === 'text' && 'tool calls as text',
    downloadBytes && `${formatBytes(downloadBytes)} to download`,
  ]
  const name = `${isDefault ? '*' : ' '} ${visible(id)}`
  return [name, tokensText(window), tokensText(maxOutput), pricesText(prices), notes.filter(Boolean).join(', ')]
}

function text({ usual, providers }: ModelReport, most: number): string {
  const shown = ({ models }: ProviderReport) => models.filter(({ isDefault }, index) => index < most || isDefault)
  const rows = [HEADINGS, ...providers.flatMap(shown).map(cellsOf)]
  const widths = HEADINGS.map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, Math.min(columnsOf(row[column] ?? ''), WIDEST_CELL)), 0),
  )
  const aligned = (cell: string, column: number) => {
    const gap = ' '.repeat(Math.max((widths[column] ?? 0) - columnsOf(cell), 0))
    return column === 0 || column === HEADINGS.length - 1 ? cell + gap : gap + cell
  }
  const line = (cells: string[]) => cells.map(aligned).join('  ').trimEnd()

  const table = providers.flatMap((provider) => {
    const { name, label, status, models } = provider
    if (models.length === 0) return status === 'ready' ? `${label} has no model to offer.` : []
    const more = models.length - shown(provider).length
    return [
      status === 'unchecked' ? `${label} (not confirmed by its server)` : label,
      ...shown(provider).map(cellsOf).map(line),
      ...(more > 0 ? [`  and ${more} more: latigo models ${name}/`] : []),
    ]
  })
  const messages = (wanted: ProviderReport['status'], title: string) => {
    const found = providers.filter(({ status }) => status === wanted)
    return found.length > 0 ? [title, ...found.map(({ name, message }) => visible(`  ${name}: ${message}`))] : []
  }
  const key = [
    usual
      ? `* The default is ${visible(usual)}.`
      : 'There is no default; to choose one, run latigo config set model ID.',
    'Sizes are in tokens, and prices for a million. ? is unknown; a local window shows once its model is loaded.',
  ]
  const blocks = [
    rows.length > 1 ? [line(HEADINGS), ...table] : table,
    rows.length > 1 ? key : [],
    messages('failed', 'Failed'),
    messages('unused', 'Not in use'),
  ]
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n')
}

const modelJson = ({ prices, ...model }: ListedModel) => ({
  id: model.id,
  default: model.isDefault,
  window: model.window ?? null,
  max_output: model.maxOutput ?? null,
  prices: prices
    ? { input: prices.input, output: prices.output, cache_read: prices.cacheRead, cache_write: prices.cacheWrite }
    : null,
  images: model.images ?? null,
  efforts: model.efforts ?? null,
  tool_calls: model.toolCalls ?? 'native',
  download_bytes: model.downloadBytes ?? 0,
})

function json({ usual, providers }: ModelReport): string {
  const each = providers.map(({ name, status, message = null, models }) => ({
    name,
    status,
    message,
    models: models.map(modelJson),
  }))
  return jsonLine({ default: usual ?? null, providers: each })
}

/** A provider that failed stays, since it may have had a match. */
function narrowed(report: ModelReport, filter: string): ModelReport {
  const matches = (id: string) => id.toLowerCase().includes(filter.toLowerCase())
  const providers = report.providers
    .map((provider) => ({ ...provider, models: provider.models.filter(({ id }) => matches(id)) }))
    .filter(({ name, status, models }) => models.length > 0 || status === 'failed' || matches(`${name}/`))
  return { ...report, providers }
}

export function addModels(program: Command, { out, warn, fail, managedFolders }: Context): void {
  const command = program
    .command('models')
    .description('list the models that can be used now')
    .argument('[filter]', 'only the ids that hold this text')
    .option('--json', 'print a JSON object')
  addOptions(command, ...settingsOptions())

  command.action(async (filter: string | undefined, flags: SettingsFlags & { json?: true }) => {
    const { reportModels } = await loadListing()
    const report = narrowed(await reportModels(permissionRequest(flags, managedFolders), warn), filter ?? '')
    out(flags.json ? json(report) : text(report, filter ? Infinity : MOST_ROWS))
    if (report.providers.some(({ models }) => models.length > 0)) return
    warn(filter ? `No model that can be used now has "${filter}" in its id.` : 'No model can be used now.')
    fail()
  })
}
