import { useEffect } from 'preact/hooks'
import { count } from '../../../../core/text'
import type { Alert, Letter, Health as Report } from '../../../http/shapes'
import { changeOf, type Loaded, useAction, useLoaded } from '../net/hooks'
import { request, url } from '../net/request'
import { focusContent, Listed, Problem, Table, View } from '../parts/basics'
import { Time } from '../text/format'

/** A part that falls silent sends no news of it. */
const POLL_MS = 15_000

function useReport(): Loaded<Report> {
  const report = useLoaded<Report>('/api/health', (frame) => frame.type === 'alert' || changeOf('outbox')(frame))
  useEffect(() => {
    const timer = setInterval(report.reload, POLL_MS)
    return () => clearInterval(timer)
  }, [])
  return report
}

export const useFailingParts = (): number => useReport().data?.parts.filter(({ isWell }) => !isWell).length ?? 0

function Undelivered({ letter, onChange }: { letter: Letter; onChange(): void }) {
  const { key, to, text, state, attempts, problem, posted } = letter
  const action = useAction()
  const retry = () => request('POST', url`/api/outbox/${key}/retry`).then(onChange).then(focusContent)
  const discard = () => request('DELETE', url`/api/outbox/${key}`).then(onChange).then(focusContent)
  return (
    <li class="card stack">
      <div class="row">
        <p class="grows subject">
          <b>To {to}</b>{' '}
          <span class={state === 'dead' ? 'tag bad' : 'tag wary'}>{state === 'dead' ? 'given up' : state}</span>{' '}
          <span class="dim">
            <Time at={posted} /> · {count(attempts, 'attempt')}
          </span>
        </p>
        {state === 'dead' && (
          <>
            <button type="button" aria-disabled={action.isBusy} onClick={() => action.run(retry)}>
              Retry
            </button>
            <button type="button" aria-disabled={action.isBusy} onClick={() => action.run(discard)}>
              Discard
            </button>
          </>
        )}
      </div>
      {problem && <p class="bad">{problem}</p>}
      <pre class="code">{text}</pre>
      <Problem text={action.problem} />
    </li>
  )
}

export function Health() {
  const report = useReport()
  const letters = useLoaded<Letter[]>('/api/outbox', changeOf('outbox'))
  const alerts = useLoaded<Alert[]>('/api/alerts', ({ type }) => type === 'alert')
  const parts = report.data?.parts.map(({ part, isWell, detail }) => [
    part,
    <span key={part} class={isWell ? 'dot good' : 'dot bad'}>
      {isWell ? 'well' : 'failing'}
    </span>,
    detail,
  ])
  return (
    <View title="Health">
      <Problem text={report.problem} />
      {parts && <Table label="Parts" columns={['Part', 'State', 'Detail']} rows={parts} />}
      <h2>Undelivered messages</h2>
      <Listed list={letters} ifEmpty="Everything has been delivered.">
        {(all) => (
          <ul class="bare stack">
            {all.map((letter) => (
              <Undelivered key={letter.key} letter={letter} onChange={letters.reload} />
            ))}
          </ul>
        )}
      </Listed>
      <h2>Alerts</h2>
      <Listed list={alerts} ifEmpty="There have been none.">
        {(all) => (
          <Table
            label="Alerts"
            columns={['When', 'What']}
            rows={all.map(({ time, text }) => [<Time key={time} at={time} />, text])}
          />
        )}
      </Listed>
    </View>
  )
}
