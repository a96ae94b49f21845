/** Auto mode: a quick verdict, then a reasoned one only for what the first flags. It never fails open. */
import {
  classifierCase,
  classifierSystem,
  type Guidance,
  isQuickAllow,
  QUICK_VERDICT,
  REASONED_VERDICT,
  reasonedVerdict,
} from '../../context/classifier'
import { textOf } from '../../core/content'
import type { ExtraUsage, Message } from '../../core/entry'
import type { Route } from '../../core/model'
import type { Behavior, Question } from '../../core/permission'
import { askAside } from '../../loop/aside'
import { sidePrompt } from '../side-prompt'

const MAX_BLOCKS_IN_A_ROW = 3
const MAX_BLOCKS = 20
const MAX_OUTPUT = 4096

interface Parts {
  route(): Route
  messages(): readonly Message[]
  guidance(): Guidance
  charge(usage: ExtraUsage): void
}

export type Classify = (question: Question, signal: AbortSignal) => Promise<{ verdict: Behavior; reason: string }>

export function createClassifier({ route, messages, guidance, charge }: Parts): Classify {
  let [blocksInARow, blocks] = [0, 0]

  async function consult(
    facts: string,
    task: string,
    signal: AbortSignal,
  ): Promise<{ answer: string } | { problem: string }> {
    const prompt = sidePrompt(route(), classifierSystem(guidance()), [facts, task], MAX_OUTPUT)
    const result = await askAside(route(), prompt, { purpose: 'classifier', signal, charge })
    if (result.kind === 'failure') return { problem: result.message.replace(/\.$/, '') }
    return { answer: result.stop === 'end' ? textOf(result.parts) : '' }
  }

  async function judge(question: Question, signal: AbortSignal): ReturnType<Classify> {
    const failed = (problem: string) =>
      ({ verdict: 'ask', reason: `${question.reason}, and auto mode's classifier failed (${problem})` }) as const
    const facts = classifierCase(messages(), question)
    const quick = await consult(facts, QUICK_VERDICT, signal)
    if ('problem' in quick) return failed(quick.problem)
    if (isQuickAllow(quick.answer)) return { verdict: 'allow', reason: "auto mode's classifier found it plainly safe" }

    const reasoned = await consult(facts, REASONED_VERDICT, signal)
    if ('problem' in reasoned) return failed(reasoned.problem)
    const verdict = reasonedVerdict(reasoned.answer)
    if (!verdict) return failed('it gave no verdict')
    if (verdict.isAllowed) return { verdict: 'allow', reason: "auto mode's classifier allowed it on review" }
    return { verdict: 'deny', reason: `auto mode's classifier blocked it: ${verdict.why}` }
  }

  return async (question, signal) => {
    const judged = await judge(question, signal)
    if (judged.verdict === 'allow') blocksInARow = 0
    if (judged.verdict !== 'deny') return judged
    // So many blocks mean that the classifier or the agent lacks something that only the user knows.
    const isStuck = [++blocksInARow >= MAX_BLOCKS_IN_A_ROW, ++blocks >= MAX_BLOCKS].includes(true)
    return isStuck ? { verdict: 'ask', reason: `${judged.reason}. It has blocked repeatedly` } : judged
  }
}
