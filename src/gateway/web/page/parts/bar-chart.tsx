interface Bar {
  label: string
  value: number
}

const [TOP, HEIGHT] = [18, 150]

/** The least of 1, 2, 4, 6, 8 and 10 times a power of ten that holds it. */
function ceilingOf(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value))
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10)
}

/** Widths are percentages and there is no viewBox, so its text keeps its size on a phone. */
export function BarChart({ bars, summary, format }: { bars: Bar[]; summary: string; format(value: number): string }) {
  const ceiling = ceilingOf(Math.max(...bars.map(({ value }) => value)) || 1)
  const y = (value: number) => TOP + HEIGHT * (1 - value / ceiling)
  const percent = (slots: number) => `${(100 * slots) / bars.length}%`
  return (
    <svg class="chart" role="img" aria-label={summary} height={TOP + HEIGHT + 22}>
      {[0, ceiling / 2, ceiling].map((value) => (
        <g key={value}>
          <line x2="100%" y1={y(value)} y2={y(value)} />
          <text x={-6} y={y(value) + 4} text-anchor="end">
            {format(value)}
          </text>
        </g>
      ))}
      {bars.map(({ label, value }, at) => (
        <rect key={label} x={percent(at + 0.12)} width={percent(0.76)} y={y(value)} height={y(0) - y(value)} rx={2}>
          <title>{`${label}: ${format(value)}`}</title>
        </rect>
      ))}
      <text y={y(0) + 18}>{bars[0]?.label}</text>
      <text x="100%" y={y(0) + 18} text-anchor="end">
        {bars.at(-1)?.label}
      </text>
    </svg>
  )
}
