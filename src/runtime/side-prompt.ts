/** The request of a side call that needs neither the conversation nor a tool. */
import { text } from '../core/content'
import type { Route } from '../core/model'
import type { AsidePrompt } from '../loop/aside'

/** However short the answer, `maxOutput` must leave room for a model that always thinks first. */
export const sidePrompt = (
  { model }: Route,
  system: string,
  texts: readonly string[],
  maxOutput: number,
): AsidePrompt => ({
  system,
  tools: [],
  messages: [{ kind: 'user', origin: 'owner', content: texts.map((each) => text(each)) }],
  maxOutput: Math.min(maxOutput, model.output.usual),
})
