import type { Command } from 'commander'
import { costText, hitRate, type Spent, totalTokens } from '../../core/ledger'
import { usageShape } from '../../core/shapes'
import { count } from '../../core/text'
import { columnsOf } from '../../host/width'
import { loadUsage, type UsageReport } from '../../runtime'
import { wholePositive } from '../values'
import { inertLine, jsonLine } from './format'
import type { Context } from './index'

type Row = [label: string, spent: Spent]

const COLUMNS = 80
const LONGEST_LABEL = 30

/** Keeps the end, which is what tells paths and models apart. */
function shorten(label: string): string {
  const chars = [...inertLine(label)]
  if (columnsOf(chars.join('')) <= LONGEST_LABEL) return chars.join('')
  const end = chars.slice(-LONGEST_LABEL)
  while (columnsOf(end.join('')) >= LONGEST_LABEL) end.shift()
  return `…${end.join('')}`
}

const tokensText = ({ usage }: Spent) =>
  totalTokens(usage).toLocaleString('en-US', { notation: 'compact', maximumFractionDigits: 1 })

const dearestFirst = ([, a]: Row, [, b]: Row) =>
  b.knownCost - a.knownCost || totalTokens(b.usage) - totalTokens(a.usage)

const sectionsOf = ({ byDay, byProject, byModel }: UsageReport) => ({
  day: [...byDay].sort(([a], [b]) => (a < b ? -1 : 1)),
  project: [...byProject].sort(dearestFirst),
  model: [...byModel].sort(dearestFirst),
})

function chart(report: UsageReport): string {
  const { from, to, total, ofChildren } = report
  if (total.requests === 0) return `Nothing was spent from ${from} to ${to}.\n`
  const sections = Object.entries(sectionsOf(report))
  const widest = (cell: (row: Row) => string) =>
    sections.flatMap(([, rows]) => rows).reduce((most, row) => Math.max(most, columnsOf(cell(row))), 0)
  const labelWidth = widest(([label]) => shorten(label))
  const costWidth = widest(([, spent]) => costText(spent))
  const tokensWidth = widest(([, spent]) => tokensText(spent))
  const barWidth = Math.max(COLUMNS - labelWidth - costWidth - tokensWidth - ' tokens'.length - 6, 1)
  const isPriced = total.knownCost > 0
  const sizeOf = (spent: Spent) => (isPriced ? spent.knownCost : totalTokens(spent.usage))

  const blocks = sections.map(([name, rows]) => {
    const largest = rows.reduce((most, [, spent]) => Math.max(most, sizeOf(spent)), 0)
    const lines = rows.map(([label, spent]) => {
      const shown = shorten(label)
      const bar = '█'.repeat(sizeOf(spent) > 0 ? Math.max(Math.round((sizeOf(spent) / largest) * barWidth), 1) : 0)
      return [
        shown + ' '.repeat(labelWidth - columnsOf(shown)),
        bar.padEnd(barWidth),
        costText(spent).padStart(costWidth),
        `${tokensText(spent).padStart(tokensWidth)} tokens`,
      ].join('  ')
    })
    return [`By ${name}`, ...lines].join('\n')
  })
  const head = [
    `${from} to ${to}: ${costText(total)}, in ${count(total.requests, 'request')}`,
    ...(ofChildren.requests > 0
      ? [`Child agents spent ${costText(ofChildren)} of that, in ${count(ofChildren.requests, 'request')}.`]
      : []),
    `${hitRate(total.usage)} of the input was read from the cache. Bars show ${isPriced ? 'known cost' : 'tokens'}.`,
  ]
  return `${[head.join('\n'), ...blocks].join('\n\n')}\n`
}

const spentJson = ({ requests, usage, knownCost, unpriced }: Spent) => ({
  cost_usd: unpriced > 0 ? null : knownCost,
  known_cost_usd: knownCost,
  requests,
  unpriced_requests: unpriced,
  usage: usageShape(usage),
})

function json(report: UsageReport): string {
  const { from, to, total, ofChildren, notes } = report
  const lists = Object.entries(sectionsOf(report)).map(([name, rows]) => [
    `by_${name}`,
    rows.map(([label, spent]) => ({ [name]: label, ...spentJson(spent) })),
  ])
  const sums = { total: spentJson(total), child_agents: spentJson(ofChildren) }
  return jsonLine({ from, to, ...sums, ...Object.fromEntries(lists), notes })
}

export function addUsage(program: Command, { out, warn }: Context): void {
  program
    .command('usage')
    .description('chart spending by day, project and model')
    .option('--days <count>', 'how many days, today included', wholePositive, 30)
    .option('--json', 'print a JSON object')
    .action(async (flags: { days: number; json?: true }) => {
      const report = (await loadUsage()).usageOver(process.env, flags.days)
      if (flags.json) return out(json(report))
      out(chart(report))
      for (const note of report.notes) warn(note)
    })
}
