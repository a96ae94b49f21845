import * as z from 'zod/mini'
import { value } from './key'

export const AGENTS_KEYS = {
  'agents.maxConcurrent': value(z.int().check(z.gte(1), z.lte(100)), 'How many child agents work at once. Default 10.'),
  'agents.maxDepth': value(z.int().check(z.gte(1), z.lte(10)), 'How many levels of children there may be. Default 3.'),
}
