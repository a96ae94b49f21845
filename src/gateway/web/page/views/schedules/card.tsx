import { useState } from 'preact/hooks'
import type { ShownSchedule } from '../../../../automation/shapes'
import { useAction } from '../../net/hooks'
import { request, url } from '../../net/request'
import { focusContent, Problem } from '../../parts/basics'
import { dollars, Time } from '../../text/format'
import { History } from './history'

export function ScheduleCard({ schedule }: { schedule: ShownSchedule }) {
  const { id, name, cron, timeZone, prompt, agent, isEnabled, problem, next, dailyBudgetUsd, deliverTo, lastRun } =
    schedule
  const [showsHistory, setShowsHistory] = useState(false)
  const action = useAction()
  const path = url`/api/schedules/${id}`
  const order = (verb: string) => () => action.run(() => request('POST', `${path}/${verb}`))
  const remove = () =>
    confirm(`Delete "${name}" and its history?`) && action.run(() => request('DELETE', path).then(focusContent))
  return (
    <li class="card stack">
      <div class="row">
        <div class="grows subject">
          <h2>
            {name} {!isEnabled && <span class="tag wary">paused</span>}
          </h2>
          <small class="dim">
            <code>{cron}</code> {timeZone} · {agent} · up to {dollars(dailyBudgetUsd)} a day
            {deliverTo && ` · to ${deliverTo}`}
            {next && [' · next ', <Time key="next" at={next} />]}
          </small>
        </div>
        <div class="row">
          <button type="button" aria-disabled={action.isBusy} onClick={order('run')}>
            Run now
          </button>
          <button type="button" aria-disabled={action.isBusy} onClick={order(isEnabled ? 'pause' : 'resume')}>
            {isEnabled ? 'Pause' : 'Resume'}
          </button>
          <button type="button" aria-disabled={action.isBusy} onClick={remove}>
            Delete
          </button>
        </div>
      </div>
      {prompt !== name && <p class="plain">{prompt}</p>}
      <Problem text={action.problem ?? problem ?? undefined} />
      <details onToggle={({ currentTarget }) => setShowsHistory(currentTarget.open)}>
        <summary class="dim">History{lastRun && ` (last run: ${lastRun.status.replace('_', ' ')})`}</summary>
        {showsHistory && <History id={id} />}
      </details>
    </li>
  )
}
