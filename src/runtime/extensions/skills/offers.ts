/** Which skills the model is told of. What it has been told is known from the log alone. */

import { matcher } from '../../../config/instructions/places'
import { outfitFor } from '../../../context/outfit'
import type { Notice } from '../../../core/entry'
import { isSameList } from '../../../core/memoize'
import type { Effect } from '../../../core/permission'
import { budgetFor, LISTING, listingNotice, offerNotice, topicFor } from '../../../extensions/skills/listing'
import type { Skill } from '../../../extensions/skills/skill'
import { decide, isDeniedOutright } from '../../../permissions/decide'
import { inCheckout } from '../../../permissions/worktree'
import { lastTouched } from '../../touched'
import type { Host, Site } from '../ports'
import { withheldFrom } from './trust'

export const TOOL = 'Skill'

/** One for each name, so that a restriction binds whichever it uses. An allow rule goes by the usual name. */
export function effectsOf(skill: Skill, site: Site, args = ''): Effect[] {
  const { allowedTools = [], hooks } = (!withheldFrom(skill, site) && skill.file?.powers) || {}
  const rights = [allowedTools.length > 0 && `allow rules for ${allowedTools.join(', ')}`, hooks && 'its own hooks']
  const grants = rights.filter(Boolean).join(' and ')
  return skill.names.map((name, at) => ({ kind: 'skill', name, args, ...(at === 0 && { grants }) }))
}

export const isAlwaysListed = ({ isForModel, file }: Skill): boolean => isForModel && !file?.paths.length

export interface Offers {
  hasTool(): boolean
  /** Those that the model may load. */
  loadable(skills: readonly Skill[]): Skill[]
  budget(): number
  notices(skills: readonly Skill[]): Notice[]
}

export function openOffers(host: Host): Offers {
  const { options, gate, lineup } = host
  const { conversation } = host.log
  const modelNow = () => lineup.active().routes[0].model
  const budget = () => budgetFor(modelNow().window)
  let last:
    | { key: unknown[]; listing: Notice[]; waiting: { skill: Skill; covers(path: string): boolean }[] }
    | undefined

  function hasTool(): boolean {
    const [model, { epoch }] = [modelNow(), conversation]
    // The server may have shown that the window is smaller than was thought.
    const outfit = (epoch?.model === model.id && epoch.outfit) || outfitFor(model, model.window ?? Infinity)
    const isRoomy = outfit !== 'compact'
    return (
      (!options.bare || !!options.keepsTools) &&
      host.mayUse(TOOL) &&
      (options.tools?.includes(TOOL) ?? isRoomy) &&
      !isDeniedOutright(gate.policy(), TOOL)
    )
  }

  function loadable(skills: readonly Skill[]): Skill[] {
    const policy = gate.policy()
    const isDenied = (skill: Skill) =>
      decide(policy, { tool: TOOL, input: { skill: skill.names[0] }, effects: effectsOf(skill, host) }).verdict ===
      'deny'
    const hasRules = policy.rules.some(({ tool }) => tool === TOOL)
    return skills.filter((skill) => skill.isForModel && !(hasRules && isDenied(skill)))
  }

  function notices(skills: readonly Skill[]): Notice[] {
    const key = [skills, gate.policy().rules, modelNow(), conversation.epoch?.outfit]
    if (!last || !isSameList(last.key, key)) {
      const open = hasTool() ? loadable(skills) : []
      const listed = open.filter(isAlwaysListed)
      last = {
        key,
        listing: listed.length > 0 || conversation.notices.has(LISTING) ? [listingNotice(listed, budget())] : [],
        waiting: open.flatMap((skill) =>
          skill.file?.paths.length ? { skill, covers: matcher(skill.file.paths, skill.file.anchor) } : [],
        ),
      }
    }
    const touched = last.waiting.length > 0 ? lastTouched(conversation, gate.folder(), gate.policy().home) : []
    const paths = touched.map((path) => inCheckout(gate.policy(), path))
    const due = last.waiting.filter(
      ({ skill, covers }) => conversation.notices.has(topicFor('skill-offered', skill)) || paths.some(covers),
    )
    return [...last.listing, ...due.map(({ skill }) => offerNotice(skill))]
  }

  return { hasTool, loadable, budget, notices }
}
