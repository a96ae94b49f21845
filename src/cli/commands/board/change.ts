import { UserError } from '../../../core/errors'
import { visible } from '../../../core/inert'
import type { Desk } from './desk'
import { askedLabel, dollars } from './list'

export async function cancel({ board, task, out }: Desk, key: string): Promise<void> {
  const { id } = await task(key)
  await board.cancel(id)
  out(`Cancelled ${id}.\n`)
}

export async function retry({ board, task, out }: Desk, key: string, { budget }: { budget?: number }): Promise<void> {
  const { id, budgetUsd, costUsd } = await task(key)
  const limit = budget ?? budgetUsd ?? Infinity
  if (limit <= costUsd)
    throw new UserError(
      `${id} has spent ${dollars(costUsd)}, and its budget is for all attempts. Give a higher one with --budget.`,
    )
  await board.retry(id, { budgetUsd: budget })
  out(`${id} is ${(await task(id)).state} again.\n`)
}

export async function answer(
  { board, task, out }: Desk,
  key: string,
  verdict: 'allow' | 'deny',
  words: string,
  { question }: { question?: string },
): Promise<void> {
  const { id, state, asked } = await task(key)
  if (state !== 'waiting' || !asked) throw new UserError(`${id} has no question to answer: its state is ${state}.`)
  await board.answer(id, question ?? asked.id, { verdict, message: words || undefined, by: 'the command line' })
  out(`${verdict === 'allow' ? 'Allowed' : 'Denied'} for ${id}: ${visible(askedLabel(asked))}\n`)
}
