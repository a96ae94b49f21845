/** How many children there may be, how deep, and how often each is written to. */
import type { Site } from '../extensions/ports'

/** To one child, between two prompts. An agent and a child that thank each other would never stop. */
export const MAX_MESSAGES = 100

export const maxDepth = ({ store }: Pick<Site, 'store'>): number => store.current.get('agents.maxDepth') ?? 3

export const maxConcurrent = ({ store }: Pick<Site, 'store'>): number => store.current.get('agents.maxConcurrent') ?? 10
