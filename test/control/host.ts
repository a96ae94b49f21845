// Plays a program that speaks the whole control protocol, and answers each of Latigo's requests as it comes.
import { createInterface } from 'node:readline'
import { userFrame } from '../approvals/host'
import { type Scenario, until } from '../support/scenario'

export const STREAMS = ['--input-format', 'stream-json', '--output-format', 'stream-json']

/** By subtype. Undefined is silence, and what is thrown is an error reply. */
type Answers = Record<string, (request: any) => unknown>

interface Launch {
  initialize?: object
  args?: string[]
  env?: Record<string, string>
  answers?: Answers
  /** Whether permission questions go to it. */
  judges?: boolean
}

export function host(s: Scenario, { initialize = {}, args = [], env = {}, answers = {}, judges = true }: Launch = {}) {
  const latigo = s.start(
    [...STREAMS, '--await-initialize', ...(judges ? ['--permission-prompt-tool=stdio'] : []), ...args],
    {
      stdin: 'open',
      env: { LATIGO_MCP_WAIT_MS: '25000', ...env },
    },
  )
  const frames: any[] = []
  createInterface({ input: latigo.child.stdout! }).on('line', (line) => {
    const frame = JSON.parse(line)
    frames.push(frame)
    if (frame.type !== 'control_request') return
    const reply = (fields: object) =>
      latigo.write({ type: 'control_response', response: { request_id: frame.request_id, ...fields } })
    try {
      const response = answers[frame.request.subtype]?.(frame.request)
      if (response !== undefined) reply({ subtype: 'success', response })
    } catch (error) {
      reply({ subtype: 'error', error: String(error) })
    }
  })

  async function request(subtype: string, fields = {}) {
    const request_id = crypto.randomUUID()
    latigo.write({ type: 'control_request', request_id, request: { subtype, ...fields } })
    const { response } = await latigo.frame((frame) => frame.response?.request_id === request_id)
    return response.subtype === 'error' ? { error: response.error } : response.response
  }
  const say = (text: string, fields = {}) => latigo.write({ ...userFrame(text), ...fields })
  let taken = 0
  function result() {
    const index = taken++
    return until(() => frames.filter(({ type }) => type === 'result')[index])
  }
  return {
    ...latigo,
    frames,
    initialized: request('initialize', initialize),
    request,
    say,
    result,
    asked: (subtype: string) => frames.flatMap(({ request }) => (request?.subtype === subtype ? request : [])),
    turn(text = 'go', fields = {}) {
      say(text, fields)
      return result()
    },
    finish() {
      latigo.end()
      return latigo.done
    },
  }
}
