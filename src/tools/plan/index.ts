import { existsSync, readFileSync } from 'node:fs'
import * as z from 'zod/mini'
import { isBlank } from '../../core/text'
import type { Tool } from '../../core/tool'
import { plainText } from '../../host/text-file'
import { defineTool, optional } from '../define'
import enterDescription from './enter-plan-mode.md' with { type: 'text' }
import exitDescription from './exit-plan-mode.md' with { type: 'text' }

interface Planning {
  planFile: string
  isPlanning(): boolean
  enter(): void
  leave(): void
}

/** The mode changes what is permitted and never the list of tools, so the cached prefix survives it. */
export function planTools({ planFile, isPlanning, enter, leave }: Planning): Tool[] {
  const planOf = (given: string | undefined) => given || (existsSync(planFile) ? plainText(readFileSync(planFile)) : '')

  const enterPlanMode = defineTool({
    name: 'EnterPlanMode',
    description: enterDescription,
    input: {},
    effects: () => [{ kind: 'session' }],
    run() {
      enter()
      const message = 'Plan mode is on.'
      return { content: message, details: { message } }
    },
  })

  const exitPlanMode = defineTool({
    name: 'ExitPlanMode',
    description: exitDescription,
    input: { plan: optional(z.string()) },
    effects(input) {
      if (!isPlanning()) throw new Error('Plan mode is not on, so there is nothing to leave. Go on with the task.')
      const plan = planOf(input.plan)
      if (isBlank(plan)) throw new Error(`There is no plan to show yet. Write it to ${planFile} first.`)
      return [{ kind: 'question', shows: { plan, planFilePath: planFile } }]
    },
    run(input, { answer }) {
      const proposed = planOf(input.plan)
      const plan = typeof answer?.plan === 'string' ? answer.plan : proposed
      leave()
      const changes = plan === proposed ? '' : ` They changed it, and it now reads:\n\n${plan}`
      return { content: `The user approved the plan. Carry it out.${changes}`, details: { plan, filePath: planFile } }
    },
  })

  return [enterPlanMode, exitPlanMode]
}
