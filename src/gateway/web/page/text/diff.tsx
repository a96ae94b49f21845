import { diffTitle, type FileDiff, type Hunk } from '../../../../core/view'
import { Exact } from './exact'

const KINDS: Record<string, string> = { '+': 'added', '-': 'removed' }

function rowsOf({ oldStart, newStart, lines }: Hunk) {
  let [before, after] = [oldStart, newStart]
  return lines.map((line, at) => {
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
  const lines = diffs.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines))
  const sum = (sign: string) => lines.filter((line) => line[0] === sign).length
  return (
    <>
      <span class="good">+{sum('+')}</span> <span class="bad">−{sum('-')}</span>
    </>
  )
}

export function Diff({ diff, isNamed }: { diff: FileDiff; isNamed: boolean }) {
  return (
    <table class="diff">
      <caption class={isNamed ? undefined : 'unseen'}>
        <Exact text={diffTitle(diff)} />
      </caption>
      {diff.hunks.map((hunk) => (
        <tbody key={hunk.oldStart}>{rowsOf(hunk)}</tbody>
      ))}
    </table>
  )
}
