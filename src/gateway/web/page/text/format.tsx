export const dollars = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 0.1 ? 3 : 2)}`

export const compact = (number: number): string => number.toLocaleString('en-US', { notation: 'compact' })

/** The hour alone for today, and otherwise with the day. */
export function Time({ at }: { at: string }) {
  const date = new Date(at)
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: 'short', day: 'numeric' } as const)
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {date.toLocaleString(undefined, { ...day, hour: 'numeric', minute: '2-digit' })}
    </time>
  )
}
