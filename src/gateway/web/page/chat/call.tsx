import { useState } from 'preact/hooks'
import { isInside } from '../../../../core/text'
import type { Block } from '../../../http/shapes'
import { DiffSize, Diffs } from '../text/diff'
import { Code, Exact } from '../text/exact'
import type { Progress } from './live'

type CallBlock = Extract<Block, { type: 'call' }>

/** A longer diff starts folded. */
const DIFF_LINES = 40

export const isOpenCall = ({ trouble }: CallBlock): boolean => trouble === 'no result'

function Standing({ call, isLive, progress }: { call: CallBlock; isLive: boolean; progress: Progress | undefined }) {
  if (isLive && !call.decision) return <span class="dim">waiting</span>
  if (isLive)
    return (
      <span class="dot busy wary">running {progress?.elapsedMs && `${Math.round(progress.elapsedMs / 1000)} s`}</span>
    )
  if (call.trouble) return <span class="bad">{call.trouble}</span>
  return call.diffs?.length ? <DiffSize diffs={call.diffs} /> : <span class="good">done</span>
}

function Details({ call, tail }: { call: CallBlock; tail: string | undefined }) {
  const { input, diffs = [], output = tail, decision, changed } = call
  if (diffs.length > 0) return <Diffs diffs={diffs} isNamed={diffs.length > 1} />
  return (
    <>
      {input && <Code text={input} />}
      {output && (
        <div class="output">
          <Code text={output} />
        </div>
      )}
      <p class="dim plain">
        <small>
          {[
            ...changed,
            decision
              ? `${decision.verdict === 'allow' ? 'Allowed' : 'Denied'}: ${decision.reason}`
              : 'Not decided yet.',
          ].join('\n')}
        </small>
      </p>
    </>
  )
}

export function Call(props: { call: CallBlock; cwd: string | null; isLive: boolean; progress: Progress | undefined }) {
  const { call, cwd, progress } = props
  const [choice, setChoice] = useState<boolean>()
  const lines = call.diffs?.flatMap((diff) => diff.lines).length ?? 0
  const isOpen = choice ?? (!!progress?.tail || (lines > 0 && lines <= DIFF_LINES))
  const subject = (cwd && isInside(cwd, call.subject) && call.subject.slice(cwd.length + 1)) || call.subject
  return (
    <details class="call" open={isOpen} onToggle={({ currentTarget: { open } }) => open !== isOpen && setChoice(open)}>
      <summary>
        <b>{call.tool}</b>
        <code class="grows clipped dim">
          <Exact text={subject} />
        </code>
        <small>
          <Standing {...props} />
        </small>
      </summary>
      {isOpen && <Details call={call} tail={progress?.tail} />}
    </details>
  )
}
