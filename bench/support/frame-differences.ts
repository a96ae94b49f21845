/** Compares two runs' frames. What may differ is named here as in the table in docs/cli.md, which gives the reasons. */
import { isObject, type JsonObject } from '../../src/core/content'
import { factsOf, labelOf } from './frame-facts'

interface Difference {
  name: string
  /** The only scenario that may show it. */
  only?: string
  /** Makes Claude Code's frames, or Latigo's, what the other's should be. */
  theirs?(frames: JsonObject[]): JsonObject[]
  ours?(frames: JsonObject[]): JsonObject[]
  /** An undefined value is an absent field. */
  covers?(fact: string, theirs?: string, ours?: string): boolean
}

const without = (label: string) => (frames: JsonObject[]) => frames.filter((frame) => labelOf(frame) !== label)
const isSignature = ({ event }: JsonObject) =>
  isObject(event) && isObject(event.delta) && event.delta.type === 'signature_delta'

function thinkingLast(frames: JsonObject[]): JsonObject[] {
  const thoughts = frames.filter((frame) => labelOf(frame) === 'assistant/thinking')
  return frames.flatMap((frame) =>
    thoughts.includes(frame) ? [] : labelOf(frame) === 'assistant/text' ? [...thoughts, frame] : [frame],
  )
}

export const INTENDED: Difference[] = [
  { name: 'No count of thinking', theirs: without('system/thinking_tokens') },
  { name: 'No signature delta', theirs: (frames) => frames.filter((frame) => !isSignature(frame)) },
  { name: 'Blocks come together', only: 'partial messages', theirs: thinkingLast },
  { name: "A host's denial is reported", only: 'host denies', ours: without('system/permission_denied') },
  { name: 'The last step is finished', only: 'budget', ours: without('user/tool_result') },
  {
    name: 'Usage counts everything',
    covers: (fact, theirs, ours) =>
      /^(budget|subagent): result 1: usage\.(in|out)put_tokens$/.test(fact) && Number(ours) > Number(theirs),
  },
  {
    name: 'Results have more fields',
    covers: (fact, theirs, ours) =>
      !theirs && ((fact.endsWith('.is_error') && ours === 'false') || /child's user.*: tool_use_result$/.test(fact)),
  },
  {
    name: "A child's report is a string",
    covers: (fact, theirs, ours) =>
      fact === 'subagent: user/tool_result 1: message.content.*.content' && theirs === 'list' && ours === 'string',
  },
  {
    name: "Errors are in Latigo's words",
    only: 'API error',
    covers: (fact, theirs, ours) =>
      fact.endsWith(': error')
        ? theirs === '"unknown"' && ours === '"invalid_request"'
        : /(\.text|: result)$/.test(fact) && /400.*Scripted failure/.test(ours ?? ''),
  },
]

export interface Comparison {
  facts: number
  /** The names of the listed differences that showed. */
  intended: string[]
  unexpected: string[]
}

export function compare(scenario: string, theirFrames: JsonObject[], ourFrames: JsonObject[]): Comparison {
  const allowed = INTENDED.filter(({ only = scenario }) => only === scenario)
  const intended: string[] = []
  const adjusted = (frames: JsonObject[], side: 'theirs' | 'ours') =>
    allowed.reduce((before, difference) => {
      const after = difference[side]?.(before) ?? before
      if (!Bun.deepEquals(before, after)) intended.push(difference.name)
      return after
    }, frames)
  const [theirs, ours] = [factsOf(adjusted(theirFrames, 'theirs')), factsOf(adjusted(ourFrames, 'ours'))]
  const names = [...new Set([...theirs.keys(), ...ours.keys()])]
  const unexpected = names.flatMap((name) => {
    const [fact, their, our] = [`${scenario}: ${name}`, theirs.get(name), ours.get(name)]
    if (their === our) return []
    const reason = allowed.find(({ covers }) => covers?.(fact, their, our))
    if (reason) intended.push(reason.name)
    return reason ? [] : [`${fact}: ${their ?? 'absent'} in Claude Code, ${our ?? 'absent'} in Latigo`]
  })
  return { facts: names.length, intended, unexpected }
}
