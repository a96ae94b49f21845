/** The kinds of agent that come with Latigo. */
import { join } from 'node:path'
import explore from '../../../agents/prompts/explore.md' with { type: 'text' }
import generalPurpose from '../../../agents/prompts/general-purpose.md' with { type: 'text' }
import guide from '../../../agents/prompts/guide.md' with { type: 'text' }
import plan from '../../../agents/prompts/plan.md' with { type: 'text' }
import statusline from '../../../agents/prompts/statusline.md' with { type: 'text' }
import verify from '../../../agents/prompts/verify.md' with { type: 'text' }
import type { AgentDefinition } from '../../../core/agent'
import type { Env } from '../../../core/env'
import { docsFolder, latigoHome } from '../../../host/app'

export const BUILT_IN = 'Latigo'
export const GENERAL_PURPOSE = 'general-purpose'

const LOOKING = ['Read', 'Glob', 'Grep']
const RESEARCH = [...LOOKING, 'Bash', 'LSP', 'Recall', 'WebFetch', 'WebSearch']

export function builtInKinds(env: Env): AgentDefinition[] {
  const kinds: Omit<AgentDefinition, 'source'>[] = [
    { name: GENERAL_PURPOSE, aliases: ['claude'], description: 'Carries out any task.', prompt: generalPurpose },
    {
      name: 'Explore',
      description: 'Searches the code and changes nothing, at one of three depths: quick, medium or thorough.',
      prompt: explore,
      tools: RESEARCH,
      permissionMode: 'plan',
      model: 'small',
    },
    {
      name: 'Plan',
      description: 'Designs a change, and changes nothing.',
      prompt: plan,
      tools: RESEARCH,
      permissionMode: 'plan',
    },
    {
      name: 'Verify',
      description: 'Runs the checks and tries to break a change, without editing it.',
      prompt: verify,
      tools: [...RESEARCH, 'TaskStop'],
      leavesProjectAlone: true,
    },
    {
      name: 'latigo-guide',
      aliases: ['claude-code-guide'],
      description: 'Answers questions about Latigo from its manual.',
      prompt: guide.replace('{{docs}}', docsFolder),
      tools: LOOKING,
      model: 'small',
      omitClaudeMd: true,
    },
    {
      name: 'statusline-setup',
      description: "Sets up the terminal's status line.",
      prompt: statusline.replace('{{settings}}', () => join(latigoHome(env), 'settings.json')),
      tools: ['Read', 'Edit', 'Write'],
      omitClaudeMd: true,
    },
  ]
  return kinds.map((kind) => ({ ...kind, source: BUILT_IN }))
}
