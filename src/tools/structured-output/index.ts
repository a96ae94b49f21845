/** `--json-schema`, or a child's schema: a tool whose input is the answer, and a step check that waits for it. */
import { Ajv } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019'
import { Ajv2020 } from 'ajv/dist/2020'
import { callsOf, type JsonObject, type ToolCall } from '../../core/content'
import { notice, type ToolResult } from '../../core/entry'
import { messageOf, UserError } from '../../core/errors'
import type { StepCheck } from '../../core/step'
import type { Tool } from '../../core/tool'
import description from './structured-output.md' with { type: 'text' }

const NAME = 'StructuredOutput'
const MAX_TRIES = 5

type Validator = (answer: unknown) => string | undefined

/** By the schema's text. A workflow gives one schema to many children, and compiling is slow. */
export type Validators = Map<string, Validator>

function compile({ $schema, ...schema }: JsonObject, role: string): Validator {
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
    throw new UserError(`${role} is not a valid JSON Schema: ${messageOf(error)}`)
  }
}

/** Throws if the schema is not valid. `role` names it in that error. */
export function validatorFor(schema: JsonObject, compiled: Validators, role = '--json-schema'): Validator {
  const key = JSON.stringify(schema)
  const validator = compiled.get(key) ?? compile(schema, role)
  compiled.set(key, validator)
  return validator
}

/** Providers take only a plain object as a tool's input, so any other answer travels in one. */
const isWrapped = (schema: JsonObject) =>
  schema.type !== 'object' || ['oneOf', 'anyOf', 'allOf'].some((keyword) => keyword in schema)

const answerIn = (schema: JsonObject, input: JsonObject) => (isWrapped(schema) ? input.answer : input)

/** The last answer that one reply's calls got accepted. */
export function deliveredIn(
  schema: JsonObject,
  calls: ToolCall[],
  results: readonly ToolResult[],
): { answer: unknown } | undefined {
  const call = calls.findLast(({ name }, index) => name === NAME && results[index] && !results[index].isError)
  return call && { answer: answerIn(schema, call.input) }
}

export function structuredOutput(schema: JsonObject, compiled: Validators): { tool: Tool; createCheck(): StepCheck } {
  const problemWith = validatorFor(schema, compiled)
  const { $schema: _, $defs, definitions, ...body } = schema

  const tool: Tool = {
    name: NAME,
    description: description.trim(),
    schema: {
      ...(isWrapped(schema) ? { type: 'object', properties: { answer: body }, required: ['answer'] } : body),
      $defs,
      definitions,
    },
    validate(input) {
      const answer = answerIn(schema, input)
      const problem = answer === undefined ? 'answer is required' : problemWith(answer)
      if (problem) throw new Error(`The answer does not match the schema: ${problem}`)
      return input
    },
    effects: () => [{ kind: 'session' }],
    run: () => ({ content: 'The answer was delivered.' }),
  }

  function createCheck(): StepCheck {
    let [failures, wasReminded] = [0, false]
    return ({ reply, results }) => {
      const calls = callsOf(reply.parts)
      const delivered = deliveredIn(schema, calls, results)
      if (delivered) return { reason: 'completed', ...delivered }
      failures += calls.filter(({ name }) => name === NAME).length
      if (failures >= MAX_TRIES)
        return {
          reason: 'bad_structured_output',
          message: `The model gave no answer that matches the schema in ${failures} tries.`,
        }
      if (results.length > 0 || wasReminded) return undefined
      wasReminded = true
      return notice('structured_output', `Your answer has not been received. Call ${NAME} with it now.`)
    }
  }

  return { tool, createCheck }
}
