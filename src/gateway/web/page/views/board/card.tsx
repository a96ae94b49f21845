import type { TaskState } from '../../../../../core/board'
import type { Card } from '../../../../board/shapes'
import { url } from '../../net/request'
import { dollars } from '../../text/format'

const TONES: Record<TaskState, string> = {
  blocked: 'dim',
  ready: '',
  running: 'busy good',
  waiting: 'wary',
  done: 'good',
  failed: 'bad',
  cancelled: 'dim',
}

export function State({ state }: { state: TaskState }) {
  return <span class={`dot ${TONES[state]}`}>{state}</span>
}

export function Marks({ task }: { task: Card }) {
  return (
    <>
      {task.isUnchecked && <span class={task.state === 'done' ? 'tag wary' : 'tag'}>unchecked</span>}
      {task.changesTests && <span class="tag wary">changed tests</span>}
    </>
  )
}

/** In a column, the state goes without saying. */
export function TaskCard({ task, shows }: { task: Card; shows?: 'state' | 'repo' | undefined }) {
  const { id, repo, title, state, reason, priority, attempts, costUsd, follows, precedes } = task
  const facts = [
    shows === 'repo' && repo.split('/').at(-1),
    follows > 0 && `needs ${follows}`,
    precedes > 0 && `needed by ${precedes}`,
    priority !== 0 && `priority ${priority}`,
    attempts > 1 && `attempt ${attempts}`,
    costUsd > 0 && dollars(costUsd),
  ]
  return (
    <li>
      <a class="card task" href={url`#/board/${id}`}>
        <span class="brief" dir="auto">
          {title}
        </span>
        {reason && <small class={state === 'failed' ? 'brief bad' : 'brief dim'}>{reason}</small>}
        <small class="row dim">
          {shows === 'state' && <State state={state} />}
          <code>{id}</code>
          {facts.map((fact) => fact && <span key={fact}>{fact}</span>)}
          <Marks task={task} />
        </small>
      </a>
    </li>
  )
}
