import { oneLine } from '../../../../../core/text'
import type { ShownRun } from '../../../../automation/shapes'
import { changeOf, useLoaded } from '../../net/hooks'
import { url } from '../../net/request'
import { Listed, Table } from '../../parts/basics'
import { dollars, Time } from '../../text/format'

const DELIVERIES = { none: '', waiting: ', not delivered yet', delivered: ', delivered', dead: ', not delivered' }

function cellsOf({ session, started, status, delivery, costUsd, text }: ShownRun) {
  const time = <Time at={started} />
  const link = session ? <a href={url`#/sessions/${session}`}>{time}</a> : time
  return [
    link,
    status.replace('_', ' ') + DELIVERIES[delivery],
    costUsd === null ? 'unknown' : dollars(costUsd),
    oneLine(text, 200),
  ]
}

export function History({ id }: { id: string }) {
  const runs = useLoaded<ShownRun[]>(url`/api/schedules/${id}/runs`, changeOf('schedules'))
  return (
    <Listed list={runs} ifEmpty="It has not run yet.">
      {(all) => <Table label="Runs" columns={['Started', 'Status', 'Cost', 'Result']} rows={all.map(cellsOf)} />}
    </Listed>
  )
}
