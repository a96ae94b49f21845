import { expect, test } from 'bun:test'
import { chartOf } from '../bench/chart'
import { summarize } from '../bench/report'

const figure = { label: 'A <step>, ms', share: 0.5 }
const rowsOf = (values: Record<string, number>) =>
  summarize(Object.entries(values).map(([agent, value]) => ({ figure, agent, value })))

test('a ratio is to the best peer, and the floor is no peer', () => {
  expect(rowsOf({ latigo: 6, pi: 10, codex: 30, floor: 2 })).toMatchObject([
    { ratio: 0.6, floorRatio: 0.2, met: false },
  ])
  expect(rowsOf({ latigo: 6, floor: 2 })).toMatchObject([{ ratio: null, met: null }])
})

test('a chart draws Latigo and the floor to the scale of the best peer', () => {
  const svg = chartOf(rowsOf({ latigo: 5, pi: 10, floor: 1 }))
  expect(svg).toMatch(/A &lt;step&gt;<.*width="210".*width="42".*>0\.50</)
  expect(() => chartOf(rowsOf({ latigo: 5 }))).toThrow('needs a part that compares')
})
