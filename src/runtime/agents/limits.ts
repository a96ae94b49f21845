import type { Site } from '../extensions/ports'

export const maxDepth = ({ store }: Pick<Site, 'store'>): number => store.current.get('agents.maxDepth') ?? 3

export const maxConcurrent = ({ store }: Pick<Site, 'store'>): number => store.current.get('agents.maxConcurrent') ?? 10
