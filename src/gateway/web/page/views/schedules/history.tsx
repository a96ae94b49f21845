import { oneLine } from '../../../../../core/text'
import { changeOf, useLoaded } from '../../net/hooks'
import { url } from '../../net/request'
import { Listed, Table } from '../../parts/basics'
import { dollars, Time } from '../../text/format'
import type { Run } from './shapes'

function cellsOf({ session, started, status, delivery, costUsd, text }: Run) {
  const time = <Time at={started} />
  const link = session ? <a href={url`#/sessions/${session}`}>{time}</a> : time
  return [link, status, delivery, costUsd === null ? 'unknown' : dollars(costUsd), oneLine(text, 200)]
}

export function History({ id }: { id: string }) {
  const runs = useLoaded<Run[]>(url`/api/schedules/${id}/runs`, changeOf('schedules'))
  return (
    <Listed list={runs} ifEmpty="It has not run yet.">
      {(all) => (
        <Table label="Runs" columns={['Started', 'Status', 'Delivery', 'Cost', 'Result']} rows={all.map(cellsOf)} />
      )}
    </Listed>
  )
}
