import type { Diff as FileDiff } from '../../../http/shapes'
import { Exact } from './exact'

const KINDS: Record<string, string> = { '+': 'added', '-': 'removed' }

function rowsOf(lines: string[]) {
  let [before, after] = [1, 1]
  return lines.map((line, at) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line)
    if (hunk) {
      ;[before, after] = [Number(hunk[1]), Number(hunk[2])]
      return (
        at > 0 && (
          <tr key={at} class="gap">
            <td colSpan={4}>⋯</td>
          </tr>
        )
      )
    }
    const sign = line[0] ?? ' '
    return (
      <tr key={at} class={KINDS[sign]}>
        <td class="number">{' -'.includes(sign) && before++}</td>
        <td class="number">{' +'.includes(sign) && after++}</td>
        <td class="sign">{sign}</td>
        <td>
          <Exact text={line.slice(1)} />
        </td>
      </tr>
    )
  })
}

export function DiffSize({ diffs }: { diffs: FileDiff[] }) {
  const sum = (sign: string) => diffs.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length
  return (
    <>
      <span class="good">+{sum('+')}</span> <span class="bad">−{sum('-')}</span>
    </>
  )
}

/** `isNamed` is false where a heading names the file already. */
export function Diffs({ diffs, isNamed = true }: { diffs: FileDiff[]; isNamed?: boolean }) {
  return (
    <>
      {diffs.map(({ path, lines }) => (
        <table key={path} class="diff">
          <caption class={isNamed ? undefined : 'unseen'}>
            <Exact text={path} />
          </caption>
          <tbody>{rowsOf(lines)}</tbody>
        </table>
      ))}
    </>
  )
}
