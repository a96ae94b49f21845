/** Everything that the agent puts to the user. */
import { ELICITATION } from '../../core/mcp'
import type { Answer, Question } from '../../core/permission'
import type { App } from '../commands/app'
import { approve } from './approval'
import { askingFor, holdsUpTurn } from './child'
import { answerServer } from './elicitation'
import { approvePlan } from './plan'
import { answerQuestions } from './questions'

const DIALOGS = new Map([
  ['ExitPlanMode', approvePlan],
  ['AskUserQuestion', answerQuestions],
  [ELICITATION, answerServer],
])

/** A dialog that is closed unanswered stops the turn, so that the user can say what they want. In the background, that is the child's turn alone. */
export async function ask(question: Question, signal: AbortSignal, app: App): Promise<Answer> {
  const { agent } = question
  const answer = await (DIALOGS.get(question.tool) ?? approve)(
    question,
    signal,
    agent ? askingFor(agent, question, app) : app,
  )
  if (answer || signal.aborted) return answer ?? { verdict: 'deny' }
  if (agent && !holdsUpTurn(agent, app)) return { verdict: 'deny', interrupt: true }
  app.interrupt()
  return { verdict: 'deny' }
}
