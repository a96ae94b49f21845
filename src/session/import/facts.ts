/** The second pass over a transcript: its live branch as Latigo's facts, one record in memory at a time. */
import { callsOf, type JsonObject } from '../../core/content'
import type { Compact, Fact, Message } from '../../core/entry'
import type { Blobs } from '../../core/tool'
import { latestBranch, preservedLinks } from './branch'
import { inputFacts } from './input'
import { type Pricing, replyFacts, resultOf } from './reply'
import type { Link, Step, Survey } from './survey'

export type TimedFact = Fact & { time?: string | undefined }

interface Ports {
  read(link: Link): JsonObject
  blobs: Blobs
  price: Pricing
}

interface Context extends Ports {
  live: ReadonlySet<Link>
  /** Of the calls that the model will be shown together. A provider refuses a repeat. */
  callIds: Set<string>
}

const isMessage = (fact: Fact): fact is Message => ['user', 'notice', 'assistant', 'tool_result'].includes(fact.kind)

const mayWrite = (fact: Fact) =>
  fact.kind === 'assistant' && callsOf(fact.parts).some(({ name }) => !['Read', 'Glob', 'Grep'].includes(name))

/** Parallel results each hang from their own call, so most are off the branch. They come back here, in call order. */
async function stepFacts(step: Step, { read, blobs, price, live, callIds }: Context): Promise<TimedFact[]> {
  const time = step.blocks.at(-1)?.time
  const facts: TimedFact[] = replyFacts(step.blocks.map(read), price).map((fact) => ({ ...fact, time }))
  const [reply] = facts
  for (const call of reply?.kind === 'assistant' ? callsOf(reply.parts) : []) {
    const answers = step.results.get(call.id) ?? []
    const answer = answers.find((link) => live.has(link)) ?? answers.at(-1)
    const result = await resultOf(call, answer && read(answer), blobs)
    if (callIds.has(call.id)) call.id = `call_${crypto.randomUUID().slice(-12)}`
    callIds.add(call.id)
    facts.push({ ...result, callId: call.id, time: answer?.time })
  }
  return facts
}

async function* factsIn(links: readonly Link[], context: Context): AsyncGenerator<TimedFact> {
  const done = new Set<Step>()
  let isGapNamed = false
  for (const link of links) {
    if (link.step && !done.has(link.step)) {
      done.add(link.step)
      const facts = await stepFacts(link.step, context)
      yield* facts
      // Or undo would say of this turn that it changed no file.
      if (!isGapNamed && facts.some(mayWrite)) {
        yield { kind: 'changes', files: [], gaps: [{ path: '.', reason: 'this turn was imported' }] }
        isGapNamed = true
      }
    }
    if (link.role === 'input')
      for (const fact of await inputFacts(context.read(link), !!link.step, context.blobs)) {
        if (fact.kind === 'user') isGapNamed = false
        yield { ...fact, time: link.time }
      }
  }
}

const COMPACTION: Compact = {
  kind: 'compact',
  stage: 'summary',
  trigger: 'auto',
  before: 0,
  after: 0,
  dropped: [],
  droppedInAll: 0,
}

/** The branch, cut ahead of each compaction's boundary. */
function stretchesOf(branch: readonly Link[]): Link[][] {
  const stretches: Link[][] = []
  for (const link of branch) {
    if (link.role === 'boundary' || stretches.length === 0) stretches.push([])
    stretches.at(-1)?.push(link)
  }
  return stretches
}

/** A `compact` entry holds what Claude Code's model went on with. The entries ahead of it are for people to read. */
export async function* transcriptFacts(survey: Survey, ports: Ports): AsyncGenerator<TimedFact> {
  const branch = latestBranch(survey)
  const live = new Set(branch)
  for (const stretch of stretchesOf(branch)) {
    const context: Context = { ...ports, live, callIds: new Set() }
    const [boundary] = stretch
    if (boundary?.role === 'boundary') {
      const summaryAt = stretch.findIndex((link) => link.role === 'input' && ports.read(link).isCompactSummary)
      const summary = stretch.splice(0, summaryAt + 1)
      // A fork writes them out again after the boundary.
      const later = new Set(stretch)
      const kept = preservedLinks(boundary, survey.links).filter((link) => !later.has(link))
      const links = boundary.preserved?.anchor === boundary.uuid ? [...kept, ...summary] : [...summary, ...kept]
      const messages = (await Array.fromAsync(factsIn(links, context))).filter(isMessage)
      // If the summary's line is lost, the whole history serves the model better than none of it.
      if (summaryAt >= 0) yield { ...COMPACTION, state: { messages, notices: {}, todos: [] }, time: boundary.time }
    }
    yield* factsIn(stretch, context)
  }
}
