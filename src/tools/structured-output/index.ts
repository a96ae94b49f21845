/** `--json-schema`: a tool whose input is the answer, and a step check that waits for it. */
import { Ajv } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019'
import { Ajv2020 } from 'ajv/dist/2020'
import { callsOf, type JsonObject } from '../../core/content'
import { notice } from '../../core/entry'
import { messageOf, UserError } from '../../core/errors'
import type { StepCheck } from '../../core/step'
import type { Tool } from '../../core/tool'
import description from './structured-output.md' with { type: 'text' }

const NAME = 'StructuredOutput'
const MAX_TRIES = 5

function validatorFor({ $schema, ...schema }: JsonObject): (answer: unknown) => string | undefined {
  const draft = String($schema ?? (JSON.stringify(schema).includes('"prefixItems"') ? '2020' : ''))
  const Dialect = draft.includes('2020') ? Ajv2020 : draft.includes('2019') ? Ajv2019 : Ajv
  const ajv = new Dialect({ allErrors: true, strict: false, validateFormats: false })
  try {
    const accepts = ajv.compile(schema)
    return (answer) =>
      accepts(answer)
        ? undefined
        : accepts.errors
            ?.map(({ instancePath, message, params }) => `answer${instancePath} ${message} ${JSON.stringify(params)}`)
            .join('; ')
  } catch (error) {
    throw new UserError(`--json-schema is not a valid JSON Schema: ${messageOf(error)}`)
  }
}

export function structuredOutput(schema: JsonObject): { tool: Tool; createCheck(): StepCheck } {
  const problemWith = validatorFor(schema)
  // Providers take only a plain object as a tool's input, so any other answer travels in one.
  const { $schema: _, $defs, definitions, ...body } = schema
  const isWrapped = body.type !== 'object' || ['oneOf', 'anyOf', 'allOf'].some((keyword) => keyword in body)
  const answerIn = (input: JsonObject) => (isWrapped ? input.answer : input)

  const tool: Tool = {
    name: NAME,
    description: description.trim(),
    schema: {
      ...(isWrapped ? { type: 'object', properties: { answer: body }, required: ['answer'] } : body),
      $defs,
      definitions,
    },
    validate(input) {
      const problem = answerIn(input) === undefined ? 'answer is required' : problemWith(answerIn(input))
      if (problem) throw new Error(`The answer does not match the schema: ${problem}`)
      return input
    },
    effects: () => [{ kind: 'session' }],
    run: () => ({ content: 'The answer was delivered.' }),
  }

  function createCheck(): StepCheck {
    let [failures, wasReminded] = [0, false]
    return ({ reply, results }) => {
      const tries = callsOf(reply.parts).flatMap((call, index) =>
        call.name === NAME ? [{ call, failed: results[index]?.isError }] : [],
      )
      const delivered = tries.findLast(({ failed }) => !failed)
      if (delivered) return { reason: 'completed', answer: answerIn(delivered.call.input) }
      failures += tries.length
      if (failures >= MAX_TRIES)
        return {
          reason: 'bad_structured_output',
          message: `The model gave no answer that matches --json-schema in ${failures} tries.`,
        }
      if (results.length > 0 || wasReminded) return undefined
      wasReminded = true
      return notice('structured_output', `Your answer has not been received. Call ${NAME} with it now.`)
    }
  }

  return { tool, createCheck }
}
