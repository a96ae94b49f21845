import type { Scenario } from '../headless/helpers'
import type { ModelRequest, ProtocolName, Step } from '../support/fake/types'
import { call, scenario } from '../support/scenario'

export const SUMMARY = '## Goal\nCarry on with the work. SUMMARY-MARK'
export const ALLOW = ['--allowedTools', 'Bash,Edit,Write']

export const read = (file_path: string) => call('Read', { file_path })
export const asksForSummary = ({ userText }: ModelRequest) => userText.includes('<notice topic="compaction">')

/** About this many tokens of lines that say whose they are. */
export const filler = (name: string, tokens: number) =>
  Array.from({ length: Math.ceil(tokens / 20) }, (_, line) => `${name} line ${line} `.padEnd(75, '. ')).join('\n')

/** Plays `steps` and then ends the turn, and answers any request for a summary on the way. */
export function play(s: Scenario, steps: Step[], summary: Step = { text: SUMMARY }) {
  const waiting = [...steps]
  const answer = (request: ModelRequest) => ({
    ...(asksForSummary(request) ? summary : (waiting.shift() ?? { text: 'done' })),
    repeat: true,
    breaksPrefix: true,
  })
  s.script([Object.assign(answer, { optional: true })])
}

/** A server with this window, which Latigo is told of unless `isKnown` is false. */
export async function windowed(
  window: number,
  { isKnown = true, ...options }: { isKnown?: boolean; protocol?: ProtocolName; files?: Record<string, any> } = {},
) {
  const s = await scenario({ ...options, server: { window } })
  if (isKnown) s.env.LATIGO_MAX_CONTEXT_TOKENS = String(window)
  return s
}

export const say = (s: Scenario, prompt: string, ...flags: string[]) => s.run(['-p', prompt, '-c', ...ALLOW, ...flags])

export const compactions = (s: Scenario) => s.logEntries().filter(({ kind }) => kind === 'compact')
export const stages = (s: Scenario) => compactions(s).map(({ stage }) => stage)
export const lastText = (s: Scenario) => s.requests.at(-1)?.text ?? ''
export const refused = (s: Scenario) => s.requests.filter(({ status }) => status === 400)

/** How many of the conversation's requests did not extend the one before. */
export function prefixBreaks(s: Scenario): number {
  const texts = s.requests.filter((each) => !asksForSummary(each)).map(({ text }) => text)
  return texts.filter((text, index) => !text.startsWith(texts[index - 1] ?? '')).length
}

/** Steps that only a summary can shorten. */
export const talk = (length: number, name = 'talk') =>
  Array.from({ length }, (_, n) => ({
    thinking: 'Hmm.',
    text: filler(`${name}${n}`, 2000),
    calls: [call('Bash', { command: `echo ${name}${n}` })],
  }))
