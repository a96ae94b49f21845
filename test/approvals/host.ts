// Plays the program that drives Latigo over stdin and answers its questions.
import { existsSync } from 'node:fs'
import type { Scenario } from '../headless/helpers'
import type { Call, Step } from '../support/fake/types'
import { call } from '../support/scenario'

const HOSTED = '-p --input-format stream-json --output-format stream-json --permission-prompt-tool stdio'.split(' ')

export const bash = (command: string) => call('Bash', { command })
export const write = (file_path: string, content = 'x') => call('Write', { file_path, content })
export const DONE: Step = { text: 'done' }
export const ALLOW = { behavior: 'allow' }
export const DENY = { behavior: 'deny' }

/** One reply for each call, and then the end of the turn. */
export const oneByOne = (...calls: Call[]): Step[] => [...calls.map((each) => ({ calls: [each] })), DONE]
export const made = (s: Scenario, ...files: string[]) => files.filter((file) => existsSync(s.path(file)))
/** Every tool result that the model was sent, in order. */
export const told = (s: Scenario) => s.requests.flatMap(({ results }) => results.map(({ text }) => text))
export const always = (question: any) => ({ ...ALLOW, updatedPermissions: question.permission_suggestions })
export const userFrame = (content: string) => ({ type: 'user', message: { role: 'user', content } })

export function host(s: Scenario, args: string[] = []) {
  const latigo = s.start([...HOSTED, ...args], { stdin: 'open' })
  const taken = new Set<string>()
  async function next(predicate: (frame: any) => boolean) {
    const idOf = (frame: any) => frame.uuid ?? frame.request_id
    const frame = await latigo.frame((each) => predicate(each) && !taken.has(idOf(each)))
    taken.add(idOf(frame))
    return frame
  }
  const reply = (request_id: string, response: object) =>
    latigo.write({ type: 'control_response', response: { subtype: 'success', request_id, response } })

  return {
    ...latigo,
    reply,
    say: (text: string) => latigo.write(userFrame(text)),
    question: () => next(({ type }) => type === 'control_request'),
    result: () => next(({ type }) => type === 'result'),
    async request(request: object) {
      const request_id = crypto.randomUUID()
      latigo.write({ type: 'control_request', request_id, request })
      return (await latigo.frame(({ response }) => response?.request_id === request_id)).response
    },
    /** Runs a turn, with these answers in order and a refusal for any further question. */
    async turn(...answers: (object | ((question: any) => object | Promise<object>))[]) {
      latigo.write(userFrame('go'))
      const questions: any[] = []
      for (;;) {
        const frame = await next(({ type }) => type === 'control_request' || type === 'result')
        if (frame.type === 'result') return { questions, result: frame }
        const answer = answers[questions.push(frame.request) - 1] ?? DENY
        reply(frame.request_id, typeof answer === 'function' ? await answer(frame.request) : answer)
      }
    },
    finish() {
      latigo.end()
      return latigo.done
    },
  }
}
