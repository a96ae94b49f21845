/** `/cost`: the whole session's ledger, and each cache miss with its cause. */
import { costText, hitRate, missLine, type Spent } from '../../core/ledger'
import { count, formatTokens } from '../../core/text'
import { type Spending, spendingOf } from '../../session/spending'
import type { LocalCommand } from './command'
import type { Workings } from './workings'

const HEADINGS = ['Cost', 'Requests', 'Input', 'Cache read', 'Cache write', 'Output']

type Section = [title: string, rows: (readonly [label: string, spent: Spent])[]]

function cellsOf(spent: Spent): string[] {
  const { input, cacheRead, cacheWrite, output } = spent.usage
  return [costText(spent), ...[spent.requests, input, cacheRead, cacheWrite, output].map(formatTokens)]
}

/** The label comes last, where its width cannot upset the columns. */
function tables(sections: Section[]): string[] {
  const grids = sections
    .filter(([, rows]) => rows.length > 0)
    .map(([title, rows]) => [[...HEADINGS, title], ...rows.map(([label, spent]) => [...cellsOf(spent), label])])
  const widths = HEADINGS.map((_, at) => grids.flat().reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0))
  const line = (row: string[]) => row.map((cell, at) => cell.padStart(widths[at] ?? 0)).join('  ')
  return grids.map((grid) => grid.map(line).join('\n'))
}

function cacheReport({ usage }: Spent, misses: string[]): string {
  if (usage.cacheRead + usage.cacheWrite === 0) return 'Cache: the server has reported no reads or writes.'
  const tally = misses.length === 1 ? '1 miss' : `${misses.length || 'no'} misses`
  return [`Cache: ${hitRate(usage)} of the input was read from it, with ${tally}.`, ...misses].join('\n')
}

const printable = (text: string) => text.replace(/\p{Cc}/gu, '\uFFFD')

function report(
  { total, turns, byModel, bySideCall }: Spending,
  children: Section[1],
  livePrompts: ReadonlySet<string>,
): string {
  let prompts = 0
  const named = turns.map(({ prompt, ...turn }) => {
    if (!prompt && turn.hasReply) return { ...turn, place: 'A turn with no prompt', label: '(no prompt)' }
    if (!prompt) return { ...turn, place: 'Between turns', label: '(between turns)' }
    const label = `${++prompts}. ${printable(prompt.text)}`
    return { ...turn, place: `Turn ${prompts}`, label: livePrompts.has(prompt.id) ? label : `${label} (rewound)` }
  })
  const unpriced = [...byModel].filter(([, spent]) => spent.unpriced > 0).map(([model]) => model)
  const caveat = unpriced.length > 0 ? ` The prices of ${unpriced.join(' and ')} are unknown.` : ''
  return [
    `Total: ${costText(total)}, in ${count(total.requests, 'request')}.${caveat}`,
    ...tables([
      ['Turn', named.map(({ label, spent }) => [label, spent])],
      ['Model', [...byModel]],
      ['Agent', children],
      ['Side call', [...bySideCall].map(([name, spent]) => [name === 'discarded' ? 'discarded replies' : name, spent])],
    ]),
    cacheReport(
      total,
      named.flatMap(({ place, misses }) => misses.map((miss) => `  ${place}: ${missLine(miss)}`)),
    ),
  ].join('\n\n')
}

export const costCommand = ({ log, place }: Pick<Workings, 'log' | 'place'>): LocalCommand => ({
  names: ['cost', 'usage'],
  summary: 'show what this session has cost, and why the cache missed',
  async run() {
    const spending = spendingOf(log.everything())
    if (spending.total.requests === 0)
      return 'Nothing has been spent in this session. For others, add --continue, or see: latigo usage'
    const livePrompts = new Set<string>()
    for (const { kind, id } of log.history()) if (kind === 'user') livePrompts.add(id)
    const { childCosts } = await import('../../session/child-logs')
    const children = childCosts(place, spending.byChild).map(
      ({ id, title, spent, level }) =>
        [`${'↳ '.repeat(level)}${level ? 'of which ' : ''}${printable(title)} ${id}`, spent] as const,
    )
    return report(spending, children, livePrompts)
  },
})
