import type { TaskState } from '../../../../../core/board'
import { formatTokens as figure } from '../../../../../core/text'
import type { Listing } from '../../../../board/shapes'
import { changeOf, useLoaded } from '../../net/hooks'
import { focusContent, Problem } from '../../parts/basics'
import { dollars } from '../../text/format'
import { State, TaskCard } from './card'

/** An empty one chooses all. */
export interface Choice {
  repo: string
  q: string
  state: TaskState | ''
  offset: number
}

const [IN_A_COLUMN, ON_A_PAGE] = [20, 100]
const STEPS: Record<string, [across: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
}

function pathOf(choice: Choice): string {
  const given = Object.entries({ ...choice, limit: choice.state ? ON_A_PAGE : IN_A_COLUMN })
  return `/api/tasks?${new URLSearchParams(given.flatMap(([name, value]) => (value ? [[name, `${value}`]] : [])))}`
}

/** With Tab alone, the next column would be twenty presses away. */
function step(event: KeyboardEvent): void {
  const [across, down] = STEPS[event.key] ?? []
  if (across === undefined || down === undefined || event.altKey || event.metaKey) return
  const { target } = event
  if (!(target instanceof HTMLAnchorElement)) return
  const columns = [...document.querySelectorAll('.column ul')].map((list) => [...list.querySelectorAll('a')])
  const at = columns.findIndex((links) => links.includes(target))
  const row = columns[at]?.indexOf(target) ?? 0
  const links = columns[at + across] ?? []
  const next = links[Math.min(row + down, links.length - 1)]
  if (next) event.preventDefault()
  next?.focus()
}

function Pager({ offset, total, go }: { offset: number; total: number; go(offset: number): void }) {
  const end = Math.min(offset + ON_A_PAGE, total)
  const turn = (label: string, to: number, can: boolean) => (
    <button type="button" aria-disabled={!can} onClick={() => can && go(to)}>
      {label}
    </button>
  )
  return (
    <div class="row">
      {turn('Previous', Math.max(0, offset - ON_A_PAGE), offset > 0)}
      {turn('Next', end, end < total)}
      <span class="dim">{offset < end && `${figure(offset + 1)} to ${figure(end)} of ${figure(total)}`}</span>
    </div>
  )
}

export function Columns({ choice, onChoice }: { choice: Choice; onChoice(choice: Choice): void }) {
  const { data, problem } = useLoaded<Listing>(pathOf(choice), changeOf('board'))
  const { repos = [], columns = [], costUsd = 0 } = data ?? {}
  const choose = (change: Partial<Choice>) => onChoice({ ...choice, offset: 0, ...change })
  const all = columns.reduce((sum, { total }) => sum + total, 0)
  const shown = columns.filter(({ state, total }) => (choice.state ? state === choice.state : total > 0))
  return (
    <div class="view board stack">
      <header class="row">
        <h1 tabIndex={-1}>Board</h1>
        <span class="grows dim">{costUsd > 0 && `${dollars(costUsd)} spent`}</span>
        {repos.length > 1 && (
          <select
            aria-label="Repository"
            value={choice.repo}
            onChange={({ currentTarget }) => choose({ repo: currentTarget.value })}
          >
            <option value="">All repositories</option>
            {repos.map((repo) => (
              <option key={repo} value={repo}>
                {repo}
              </option>
            ))}
          </select>
        )}
        <input
          type="search"
          aria-label="Search tasks"
          placeholder="Search"
          maxLength={500}
          value={choice.q}
          onInput={({ currentTarget }) => choose({ q: currentTarget.value })}
        />
      </header>
      <Problem text={problem} />
      {repos.length > 0 && (
        <nav class="row states" aria-label="States">
          {[{ state: '' as const, total: all }, ...columns].map(({ state, total }) => (
            <button key={state} type="button" aria-pressed={state === choice.state} onClick={() => choose({ state })}>
              {state || 'all'} <span class="dim">{figure(total)}</span>
            </button>
          ))}
        </nav>
      )}
      {data && repos.length === 0 && (
        <p class="dim">
          No tasks yet. Queue one with <code>latigo board add "TASK"</code>, and start <code>latigo worker</code>.
        </p>
      )}
      {repos.length > 0 && shown.every(({ total }) => total === 0) && <p class="dim">Nothing matches.</p>}
      <div class={choice.state ? 'columns is-one' : 'columns'}>
        {shown.map(({ state, total, tasks }) => (
          <section key={state} class="column stack" aria-label={state} onKeyDown={step}>
            {!choice.state && (
              <h2>
                <State state={state} />
              </h2>
            )}
            {choice.state && (total > ON_A_PAGE || choice.offset > 0) && (
              <Pager offset={choice.offset} total={total} go={(offset) => choose({ offset })} />
            )}
            {tasks.length > 0 && (
              <ul class="bare tasks">
                {tasks.map((task) => (
                  <TaskCard key={task.id} task={task} shows={repos.length > 1 && !choice.repo ? 'repo' : undefined} />
                ))}
              </ul>
            )}
            {!choice.state && (
              <button
                type="button"
                class={total > tasks.length ? 'more is-needed' : 'more'}
                onClick={() => {
                  choose({ state })
                  focusContent()
                }}
              >
                Show all {figure(total)}
              </button>
            )}
          </section>
        ))}
      </div>
    </div>
  )
}
