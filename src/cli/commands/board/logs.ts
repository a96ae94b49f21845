import { UserError } from '../../../core/errors'
import { inert } from '../../../core/inert'
import { count } from '../../../core/text'
import { transcriptFrom } from '../../../runtime'
import { linesOf } from '../sessions/show'
import type { Desk } from './desk'

export async function logs(
  { board, task, out }: Desk,
  key: string,
  flags: { attempt?: number; child?: string },
): Promise<void> {
  const { id, attempts } = await task(key)
  const { attempt = attempts } = flags
  if (attempts === 0) throw new UserError(`No worker has begun ${id} yet.`)
  if (attempt > attempts) throw new UserError(`${id} has had only ${count(attempts, 'attempt')}.`)
  const files = await board.transcript(id, attempt)
  if (files.size === 0)
    throw new UserError(`Attempt ${attempt} of ${id} has no transcript. See latigo board show ${id}.`)
  const { blocks } = await transcriptFrom(files, flags.child)
  out(inert(`${[`Task ${id}, attempt ${attempt} of ${attempts}`, ...blocks.flatMap(linesOf)].join('\n')}\n`))
}
