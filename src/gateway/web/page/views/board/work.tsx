/** What a task's attempts have left. */
import { useEffect, useState } from 'preact/hooks'
import type { Attempt, Task } from '../../../../board/shapes'
import type { Diff } from '../../../../http/shapes'
import { Blocks, Receipt } from '../../chat/blocks'
import { QUIET } from '../../chat/live'
import { useLoaded } from '../../net/hooks'
import { url } from '../../net/request'
import { Problem } from '../../parts/basics'
import { DiffSize, Diffs } from '../../text/diff'
import { Exact } from '../../text/exact'
import { Markdown } from '../../text/markdown'

/** With more, each file starts folded. */
const OPEN_LINES = 400
/** A transcript grows without an event. */
const REFRESH_MS = 3000

function File({ diff, startsOpen }: { diff: Diff; startsOpen: boolean }) {
  const [isOpen, setIsOpen] = useState(startsOpen)
  return (
    <details class="call" open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <code class="grows plain">
          <Exact text={diff.path} />
        </code>
        <small>
          <DiffSize diffs={[diff]} />
        </small>
      </summary>
      {isOpen && <Diffs diffs={[diff]} isNamed={false} />}
    </details>
  )
}

export function Result({
  work: { summary, receipt, changedTests, diffs, isDiffCut },
}: {
  work: NonNullable<Task['work']>
}) {
  const isShort = diffs.flatMap(({ lines }) => lines).length <= OPEN_LINES
  return (
    <>
      {summary && <Markdown text={summary} />}
      {receipt.length > 0 && <Receipt lines={receipt} />}
      {changedTests.length > 0 && (
        <p class="wary plain">
          It changed tests that were there before: <Exact text={changedTests.join(', ')} />
        </p>
      )}
      {diffs.length === 0 && <p class="dim">No files were changed.</p>}
      {isDiffCut && <p class="wary">This is only the start of a long diff. Read all of it on the branch.</p>}
      {diffs.map((diff) => (
        <File key={diff.path} diff={diff} startsOpen={isShort} />
      ))}
    </>
  )
}

function Log({ task, attempt }: { task: Task; attempt: number }) {
  const { data, problem, reload } = useLoaded<Attempt>(url`/api/tasks/${task.id}/transcript?attempt=${attempt}`)
  const isWorking = task.state === 'running' && attempt === task.attempts
  useEffect(reload, [task.events.length])
  useEffect(() => {
    const timer = isWorking ? setInterval(reload, REFRESH_MS) : undefined
    return () => clearInterval(timer)
  }, [isWorking])
  return (
    <>
      <Problem text={problem} />
      {data?.blocks.length === 0 && <p class="dim">Nothing has been stored of this attempt.</p>}
      {data && <Blocks transcript={{ ...data, waiting: [], isWorking }} live={QUIET} />}
    </>
  )
}

export function Transcript({ task }: { task: Task }) {
  const [isOpen, setIsOpen] = useState(false)
  const [chosen, setChosen] = useState<number>()
  const attempt = chosen ?? task.attempts
  return (
    <details onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>Transcript</summary>
      {isOpen && (
        <section class="stack" aria-label="Transcript">
          {task.attempts > 1 && (
            <select
              aria-label="Attempt"
              value={attempt}
              onChange={({ currentTarget }) => setChosen(+currentTarget.value)}
            >
              {Array.from({ length: task.attempts }, (_, at) => (
                <option key={at} value={at + 1}>
                  Attempt {at + 1}
                </option>
              ))}
            </select>
          )}
          <Log key={attempt} task={task} attempt={attempt} />
        </section>
      )}
    </details>
  )
}
