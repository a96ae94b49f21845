/** A question parks the task, and its answer is good for that one call. */
import { isDeepStrictEqual } from 'node:util'
import type { Asked } from '../core/board'
import { LATER } from '../core/later'
import { ELICITATION } from '../core/mcp'
import type { Ask } from '../core/permission'

type Question = Asked['question']

interface Parts {
  cwd(): string
  /** With its paths as they are here. */
  answered(): Asked | undefined
  /** Whether it is a call of the main agent's, which the loop can leave open. */
  isOpen(question: Question): boolean
  park(question: Question, isOpen: boolean): void
}

/** A command's description is only words about it. */
const essenceOf = ({ tool, input, cwd }: Question) => [tool, cwd, { ...input, description: undefined }]

export function asker({ cwd, answered, isOpen, park }: Parts): Ask {
  let isSpent = false
  return async (asked) => {
    if (asked.tool === ELICITATION) return { verdict: 'deny', message: 'a worker shows no forms' }
    const question = { cwd: cwd(), ...asked }
    const { question: earlier, answer } = answered() ?? {}
    if (earlier && answer && !isSpent && isDeepStrictEqual(essenceOf(earlier), essenceOf(question))) {
      isSpent = true
      return answer.verdict === 'allow' ? { verdict: 'allow' } : { verdict: 'deny', message: answer.message }
    }
    park(question, isOpen(question))
    return LATER
  }
}
