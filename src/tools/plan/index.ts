import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import * as z from 'zod/mini'
import { isBlank } from '../../core/text'
import type { Tool } from '../../core/tool'
import { plainText } from '../../host/text-file'
import { writeAtomically } from '../../host/write-file'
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
  /** What the user was last shown. A question runs alone, so there is only one. */
  let shown = ''

  const enterPlanMode = defineTool({
    name: 'EnterPlanMode',
    description: enterDescription,
    input: () => ({}),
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
    input: () => ({ plan: optional(z.string()) }),
    effects(input) {
      if (!isPlanning()) throw new Error('Plan mode is not on, so there is nothing to leave. Go on with the task.')
      shown = planOf(input.plan)
      if (isBlank(shown)) throw new Error(`There is no plan to show yet. Write it to ${planFile} first.`)
      return [{ kind: 'question', shows: { plan: shown, planFilePath: planFile } }]
    },
    run(input, { answer }) {
      // The user can edit it in their answer, or in the file.
      const isEdited = typeof answer?.plan === 'string' && answer.plan !== shown
      const plan = isEdited ? String(answer.plan) : planOf(input.plan)
      if (plan !== planOf(undefined)) {
        mkdirSync(dirname(planFile), { recursive: true })
        writeAtomically(planFile, plan)
      }
      leave()
      const changes = plan === shown ? '' : ` They changed it, and it now reads:\n\n${plan}`
      return { content: `The user approved the plan. Carry it out.${changes}`, details: { plan, filePath: planFile } }
    },
  })

  return [enterPlanMode, exitPlanMode]
}
