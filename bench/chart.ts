/** The rows that have a ratio for their goal, as bars. */
import type { Row } from './report'

const [WIDTH, LABELS, BARS, LINE, TOP] = [760, 270, 420, 26, 44]
const COLOURS = { met: '#2f9e6e', missed: '#d9822b', floor: '#3d4654', text: '#24292f', rule: '#c3c9d1' }

const text = (x: number, y: number, words: string, anchor = 'start') =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${Bun.escapeHTML(words)}</text>`

const box = (x: number, y: number, width: number, height: number, fill: string) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`

const LEGEND = [
  box(LABELS, 12, 14, 14, COLOURS.met) + text(LABELS + 20, 24, 'goal met'),
  box(LABELS + 100, 12, 14, 14, COLOURS.missed) + text(LABELS + 120, 24, 'goal missed'),
  box(LABELS + 220, 17, 14, 4, COLOURS.floor) + text(LABELS + 240, 24, 'floor'),
  box(LABELS + 300, 9, 2, 20, COLOURS.text) + text(LABELS + 310, 24, 'goal'),
]

export function chartOf(all: Row[]): string {
  const rows = all.flatMap(({ ratio, share, ...row }) => (ratio && share ? [{ ...row, ratio, share }] : []))
  if (rows.length === 0) throw new Error('--chart needs a part that compares Latigo with a peer.')
  const scale = BARS / Math.max(1, ...rows.flatMap(({ ratio, share }) => [ratio, share]))
  const length = (ratio: number) => Math.round(ratio * scale)
  const bottom = TOP + rows.length * LINE
  const bars = rows.map(({ label, ratio, floorRatio, share, met }, index) => {
    const y = TOP + index * LINE
    return [
      text(LABELS - 10, y + 13, label.replaceAll('`', '').replace(/, ms$/, ''), 'end'),
      box(LABELS, y, length(ratio), 16, met ? COLOURS.met : COLOURS.missed),
      floorRatio ? box(LABELS, y + 6, length(floorRatio), 4, COLOURS.floor) : '',
      box(LABELS + length(share) - 1, y - 2, 2, 20, COLOURS.text),
      text(WIDTH - 20, y + 13, ratio.toFixed(2), 'end'),
    ].join('')
  })
  const height = bottom + 28
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" role="img" font-family="sans-serif" font-size="13" fill="${COLOURS.text}">`,
    "<title>Latigo's time and memory, as a share of the best peer's</title>",
    box(0, 0, WIDTH, height, '#fff'),
    box(LABELS + length(1), TOP - 6, 1, bottom - TOP + 6, COLOURS.rule),
    text(LABELS + length(1), bottom + 16, 'the best peer', 'middle'),
    ...LEGEND,
    ...bars,
    '</svg>\n',
  ].join('\n')
}
