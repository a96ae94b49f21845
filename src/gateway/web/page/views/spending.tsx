import { useState } from 'preact/hooks'
import { count } from '../../../../core/text'
import type { Usage } from '../../../http/shapes'
import { useLoaded } from '../net/hooks'
import { url } from '../net/request'
import { BarChart } from '../parts/bar-chart'
import { Problem, Table, View } from '../parts/basics'
import { compact, dollars } from '../text/format'

type Spent = Usage['total']

const DAY_MS = 86_400_000
const FIGURES = ['Requests', 'Tokens', 'Cost']

const inputOf = ({ tokens }: Spent) => tokens.input + tokens.cacheRead + tokens.cacheWrite
const tokensOf = (spent: Spent) => inputOf(spent) + spent.tokens.output
const figuresOf = (spent: Spent) => [spent.requests, compact(tokensOf(spent)), dollars(spent.costUsd)]

function Chart(props: { usage: Usage; name: string; measure(spent: Spent): number; format(value: number): string }) {
  const { usage, name, measure, format } = props
  const [from, to] = [Date.parse(usage.from), Date.parse(usage.to)]
  const values = new Map(usage.byDay.map((spent) => [spent.day, measure(spent)]))
  const bars = Array.from({ length: (to - from) / DAY_MS + 1 }, (_, at) => {
    const label = new Date(from + at * DAY_MS).toISOString().slice(0, 10)
    return { label, value: values.get(label) ?? 0 }
  })
  const peak = bars.reduce((most, bar) => (bar.value > most.value ? bar : most))
  const summary = `${name} by day: ${format(measure(usage.total))} in all, and at most ${format(peak.value)}, on ${peak.label}.`
  return (
    <section class="card">
      <h2>{name} by day</h2>
      <BarChart bars={bars} summary={summary} format={format} />
    </section>
  )
}

function Report({ usage }: { usage: Usage }) {
  const { total, byDay, byModel, notes } = usage
  if (total.requests === 0) return <p class="dim">Nothing was spent in this time.</p>
  const totals = {
    Cost: dollars(total.costUsd),
    Requests: compact(total.requests),
    Tokens: compact(tokensOf(total)),
    'Input from cache': `${Math.round((100 * total.tokens.cacheRead) / (inputOf(total) || 1))}%`,
  }
  return (
    <>
      <dl class="totals">
        {Object.entries(totals).map(([name, value]) => (
          <div key={name} class="card">
            <dt class="dim">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {total.unpriced > 0 && (
        <p class="wary">The cost leaves out {count(total.unpriced, 'request')} with no known price.</p>
      )}
      <div class="charts">
        <Chart usage={usage} name="Cost" measure={({ costUsd }) => costUsd} format={dollars} />
        <Chart usage={usage} name="Tokens" measure={tokensOf} format={compact} />
      </div>
      <Table
        label="By model"
        columns={['Model', ...FIGURES]}
        numeric={FIGURES}
        rows={byModel.map((spent) => [spent.model, ...figuresOf(spent)])}
      />
      <details>
        <summary>The charts as a table</summary>
        <Table
          label="By day"
          columns={['Day', ...FIGURES]}
          numeric={FIGURES}
          rows={byDay.map((spent) => [spent.day, ...figuresOf(spent)])}
        />
      </details>
      <p class="dim plain">{notes.join('\n')}</p>
    </>
  )
}

export function Spending() {
  const [days, setDays] = useState('30')
  const { data, problem } = useLoaded<Usage>(url`/api/usage?days=${days}`, ({ type }) => type === 'settled')
  const period = (
    <select aria-label="Period" value={days} onChange={({ currentTarget }) => setDays(currentTarget.value)}>
      {['7', '30', '90', '365'].map((each) => (
        <option key={each} value={each}>
          Last {each} days
        </option>
      ))}
    </select>
  )
  return (
    <View title="Spending" tools={period}>
      <Problem text={problem} />
      {data && <Report usage={data} />}
    </View>
  )
}
