/** From samples to a table. */
import { availableParallelism, cpus } from 'node:os'
import { type Figure, median } from './part'
import { FLOOR } from './support/floor'

export interface Sample {
  figure: Figure
  agent: string
  value: number
}

export interface Row extends Figure {
  medians: Record<string, number>
  /** The subject's median over the lowest of the others', the floor's aside. */
  ratio: number | null
  floorRatio: number | null
  /** Null without a goal, or without the figures to judge it by. */
  met: boolean | null
}

export interface Report {
  part: string
  rows: Row[]
  failures: { agent: string; reason: string }[]
}

function rowOf(figure: Figure, samples: Sample[]): Row {
  const medians: Row['medians'] = {}
  for (const [agent, group] of Map.groupBy(samples, (sample) => sample.agent))
    medians[agent] = median(group.map((sample) => sample.value))
  const { [figure.subject ?? 'latigo']: own, [FLOOR]: floor, ...peers } = medians
  const best = Math.min(...Object.values(peers))
  const shareOf = (value?: number) => (value !== undefined && best > 0 && best < Infinity ? value / best : null)
  const ratio = shareOf(own)
  let met = null
  if (figure.under !== undefined && own !== undefined) met = own < figure.under
  if (figure.share !== undefined && ratio !== null) met = ratio <= figure.share
  return { ...figure, medians, ratio, floorRatio: shareOf(floor), met }
}

export function summarize(samples: Sample[]): Row[] {
  const figures = new Map(samples.map(({ figure }) => [figure.label, figure]))
  return [...figures].map(([label, figure]) =>
    rowOf(
      figure,
      samples.filter((sample) => sample.figure.label === label),
    ),
  )
}

const shown = (value: number | null | undefined) =>
  value?.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 }) ?? '-'

function goalOf({ under, share }: Figure): string {
  if (under !== undefined) return `under ${shown(under)}`
  return share === undefined ? '-' : `ratio ≤ ${shown(share)}`
}

export function markdown({ part, rows, failures }: Report): string {
  const agents = [...new Set(rows.flatMap((row) => Object.keys(row.medians)))]
  const hasPeers = rows.some((row) => row.ratio !== null)
  const ratio = rows.some(({ subject }) => subject) ? 'Ratio' : 'Ratio to the best other'
  const head = ['Figure', ...agents, ...(hasPeers ? [ratio] : []), 'Goal', 'Met']
  const body = rows.map((row) => [
    row.label.replaceAll('|', '\\|'),
    ...agents.map((agent) => shown(row.medians[agent])),
    ...(hasPeers ? [row.ratio?.toFixed(2) ?? '-'] : []),
    goalOf(row),
    row.met === null ? '-' : row.met ? 'yes' : '**no**',
  ])
  const table = [head, head.map(() => '---'), ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
  const failed = failures.map(({ agent, reason }) => `**${agent} failed.** ${reason}`)
  return [`## ${part}`, ...(rows.length > 0 ? [table] : []), ...failed].join('\n\n')
}

export const describeMachine = (): string =>
  `${process.platform} ${process.arch}, ${availableParallelism()} cores, ${cpus()[0]?.model}`
