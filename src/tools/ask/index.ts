import * as z from 'zod/mini'
import { isObject } from '../../core/content'
import { defineTool, nonEmpty, optional } from '../define'
import description from './ask-user-question.md' with { type: 'text' }

const option = z.object({ label: nonEmpty(), description: optional(z.string()), preview: optional(z.string()) })

const question = z.object({
  question: nonEmpty(),
  header: optional(z.string(), 'A word or two'),
  multiSelect: optional(z.boolean()),
  options: z.array(option).check(z.minLength(2), z.maxLength(4)),
})

/** The answers are no part of its input, so the model cannot supply them itself. */
export const askUserQuestion = defineTool({
  name: 'AskUserQuestion',
  description,
  input: () => ({ questions: z.array(question).check(z.minLength(1), z.maxLength(4)) }),
  effects: () => [{ kind: 'question' }],
  run({ questions }, { answer }) {
    const answers = isObject(answer?.answers) ? answer.answers : {}
    const lines = questions.map(
      ({ question }) => `${question}\n${[answers[question] ?? []].flat().join(', ') || '(not answered)'}`,
    )
    return { content: `The user answered:\n\n${lines.join('\n\n')}`, details: { questions, answers } }
  },
})
