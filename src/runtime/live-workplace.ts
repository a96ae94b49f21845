/** The open session, as undo and review need it. */
import { UserError } from '../core/errors'
import type { Tasks } from '../core/tasks'
import type { Log, Opening } from '../session/log'
import type { SessionRecorder } from './checkpoints'
import type { Driver } from './driver'
import type { Workplace } from './undo'

interface Parts {
  opening: Opening
  log: Log
  recorder: SessionRecorder
  driver: Driver
  tasks: Tasks
}

export async function liveWorkplace({ opening, log, recorder, driver, tasks }: Parts): Promise<Workplace> {
  function requireIdle(): void {
    if (driver.isBusy()) throw new UserError('A turn is running. Wait for it, or interrupt it first.')
    const [task] = tasks.running()
    if (task)
      throw new UserError(`"${task.description}" is still running. Wait for it, or stop it: /tasks stop ${task.id}`)
  }
  if (opening.isEphemeral) throw new UserError('This session is not saved, so it cannot go back.')
  requireIdle()
  if (!log.isStored()) throw new UserError('Nothing has happened in this session yet.')
  const store = await recorder.store()
  for (const changes of recorder.background()) log.append(changes)

  return {
    log,
    place: opening.place,
    root: opening.cwd,
    store,
    beforeWriting(files) {
      // A turn may have begun between a preview and its use.
      requireIdle()
      recorder.disown(files)
    },
  }
}
