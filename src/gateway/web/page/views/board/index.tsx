import { useContext, useState } from 'preact/hooks'
import { taskOf } from '../../../../board/asker'
import { Shared } from '../../shared'
import { type Choice, Columns } from './columns'
import { TaskView } from './task'

export const useWaitingTasks = (): number =>
  useContext(Shared).approvals.filter(({ session }) => taskOf(session)).length

/** The choice of tasks is kept here, so that it outlasts a look at one of them. */
export function Board({ item }: { item: string | undefined }) {
  const [choice, setChoice] = useState<Choice>({ repo: '', q: '', state: '', offset: 0 })
  return item ? <TaskView key={item} id={item} /> : <Columns choice={choice} onChoice={setChoice} />
}
