/** A question parks the task, and its answer is good for that one call. */
import { isDeepStrictEqual } from 'node:util'
import type { Asked } from '../core/board'
import { errorResult } from '../core/entry'
import { ELICITATION } from '../core/mcp'
import type { Ask } from '../core/permission'
import type { Opened } from '../runtime'
import { resumption } from './brief'

type Question = Asked['question']

interface Parts {
  cwd(): string
  /** With its paths as they are here. */
  answered(): Asked | undefined
  /** Whether it is a call of the main agent's, which the loop can leave open. */
  isOpen(question: Question): boolean
  park(question: Question, isOpen: boolean): void
}

/** A command's description is only words about it. Another tool's may be what it sends. */
const essenceOf = ({ tool, input, cwd }: Question) => [
  tool,
  cwd,
  tool === 'Bash' ? { ...input, description: undefined } : input,
]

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
    return { verdict: 'defer' }
  }
}

/** Starts the turn that follows an answer. After a question about the check, the check comes first. */
export function resume(answered: Asked, { driver, log }: Opened, isOfCheck: boolean): void {
  const { question, answer } = answered
  const { callId, tool } = question
  const isOpen = !question.agent && log.conversation.open.some(({ call }) => call.id === callId)
  // Not left to the gate, since this worker's rules may not even ask.
  if (isOpen && answer?.verdict !== 'allow') {
    const reason = answer?.message ? `it was not approved: ${answer.message}` : 'the user declined'
    driver.adopt({ kind: 'tool_start', callId, tool, decision: { verdict: 'deny', reason } })
    driver.adopt(errorResult(callId, `Permission denied: ${reason}`))
  }
  driver.prompt([resumption(isOpen || isOfCheck ? undefined : answered)], !isOfCheck)
}
