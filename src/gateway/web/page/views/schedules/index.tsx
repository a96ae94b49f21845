import { useState } from 'preact/hooks'
import type { ShownSchedule } from '../../../../automation/shapes'
import { changeOf, useLoaded } from '../../net/hooks'
import { Listed, View } from '../../parts/basics'
import { ScheduleCard } from './card'
import { ScheduleForm } from './form'

export function Schedules() {
  const schedules = useLoaded<ShownSchedule[]>('/api/schedules', changeOf('schedules'))
  const [isAdding, setAdding] = useState(false)
  const add = (
    <button type="button" class="primary" aria-haspopup="dialog" onClick={() => setAdding(true)}>
      New schedule
    </button>
  )
  return (
    <View title="Schedules" tools={add}>
      <Listed list={schedules} ifEmpty="Nothing is scheduled.">
        {(all) => (
          <ul class="bare stack">
            {all.map((schedule) => (
              <ScheduleCard key={schedule.id} schedule={schedule} />
            ))}
          </ul>
        )}
      </Listed>
      {isAdding && <ScheduleForm onClose={() => setAdding(false)} />}
    </View>
  )
}
