import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import type { Card, Task } from '../../../../board/shapes'
import { QuestionCard } from '../../chat/approval'
import { changeOf, useAction, useLoaded } from '../../net/hooks'
import { request, url } from '../../net/request'
import { focusContent, Problem, Table } from '../../parts/basics'
import { Exact } from '../../text/exact'
import { dollars, Time } from '../../text/format'
import { Marks, State, TaskCard } from './card'
import { Result, Transcript } from './work'

function Part({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="stack" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  )
}

function Relatives({ title, tasks, total }: { title: string; tasks: Card[]; total: number }) {
  if (total === 0) return null
  return (
    <Part title={title}>
      <ul class="bare tasks">
        {tasks.map((task) => (
          <TaskCard key={task.id} task={task} shows="state" />
        ))}
      </ul>
      {total > tasks.length && <p class="dim">And {total - tasks.length} more.</p>}
    </Part>
  )
}

function Facts({ task }: { task: Task }) {
  const { repo, check, branch, work, worker, costUsd, budgetUsd, parent } = task
  const facts = {
    Repository: repo,
    Check: check ?? 'none',
    Branch: branch && (work ? `${branch} at ${work.commit.slice(0, 8)}` : branch),
    Worker: worker,
    Cost: dollars(costUsd) + (budgetUsd === null ? '' : ` of ${dollars(budgetUsd)}`),
    'Made by': parent,
  }
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && [
            <dt key={name} class="dim">
              {name}
            </dt>,
            <dd key={`${name}:`} class="plain">
              <Exact text={value} />
            </dd>,
          ],
      )}
    </dl>
  )
}

function Orders({ task: { id, state, budgetUsd } }: { task: Task }) {
  const action = useAction()
  const [budget, setBudget] = useState('')
  if (state === 'done') return null
  const isOver = state === 'failed' || state === 'cancelled'
  function order(event: Event): void {
    event.preventDefault()
    if (!isOver && !confirm(`Cancel task ${id}?`)) return
    const body = isOver && budget ? { budgetUsd: Number(budget) } : {}
    void action.run(() =>
      request('POST', url`/api/tasks/${id}/${isOver ? 'retry' : 'cancel'}`, body).then(focusContent),
    )
  }
  return (
    <form class="row" onSubmit={order}>
      {isOver && budgetUsd !== null && (
        <input
          type="number"
          min="0.01"
          step="any"
          aria-label="New budget, in dollars"
          placeholder="New budget, $"
          value={budget}
          onInput={({ currentTarget }) => setBudget(currentTarget.value)}
        />
      )}
      <button type="submit" aria-disabled={action.isBusy}>
        {isOver ? 'Retry' : 'Cancel task'}
      </button>
      <Problem text={action.problem} />
    </form>
  )
}

function Details({ task }: { task: Task }) {
  const { id, title, prompt, state, reason, question, work, events } = task
  return (
    <>
      <div class="row">
        <p class="row grows standing">
          <State state={state} /> <code class="dim">{id}</code> <Marks task={task} />
        </p>
        <Orders task={task} />
      </div>
      {reason && <p class={state === 'failed' ? 'plain bad' : 'plain'}>{reason}</p>}
      {question && (
        <QuestionCard
          key={question.id}
          call={question}
          send={(answer) => request('POST', url`/api/tasks/${id}/answer`, { ...answer, question: question.id })}
        />
      )}
      {prompt.trim() !== title && (
        <p class="said plain" dir="auto">
          {prompt}
        </p>
      )}
      <Facts task={task} />
      <Relatives title="Needs" tasks={task.dependencies} total={task.follows} />
      <Relatives title="Needed by" tasks={task.dependants} total={task.precedes} />
      {work && (
        <Part title={state === 'done' ? 'Result' : 'Work so far'}>
          <Result work={work} />
        </Part>
      )}
      {task.attempts > 0 && <Transcript task={task} />}
      <details>
        <summary>History</summary>
        <Table
          label="History"
          columns={['Time', 'State', 'Attempt', 'Note']}
          rows={events.map((event) => [
            <Time key="time" at={event.time} />,
            event.state,
            event.attempt || '',
            <span key="note" class="plain">
              {event.reason ?? (event.state === 'running' && event.worker)}
            </span>,
          ])}
        />
      </details>
    </>
  )
}

export function TaskView({ id }: { id: string }) {
  const { data, problem } = useLoaded<Task>(url`/api/tasks/${id}`, changeOf('board'))
  return (
    <div class="view stack one-task">
      <header class="row">
        <a class="button" href="#/board" aria-label="All tasks">
          ←
        </a>
        <h1 class="grows plain" tabIndex={-1} dir="auto">
          {data?.title ?? 'Task'}
        </h1>
      </header>
      <Problem text={problem} />
      {data && <Details task={data} />}
    </div>
  )
}
