import { UserError } from '../../core/errors'
import { readAnswer } from '../../host/stdio'
import type { Output } from '../printer'

/** Only a yes is a yes. */
export async function confirm(question: string, { out }: Output): Promise<boolean> {
  out(`${question} [y/N] `)
  const answer = await readAnswer()
  if (answer !== undefined) return /^y(es)?$/i.test(answer.trim())
  out('\n')
  throw new UserError('There was no answer, so nothing was changed. Add --yes to go ahead unasked.')
}
