import * as z from 'zod/mini'
import { value } from './key'

export const WORKFLOWS_KEYS = {
  'workflows.cpuSeconds': value(
    z.number().check(z.gte(0.1), z.lte(600)),
    "How long a workflow's script may compute in all. Waiting for agents does not count. Default 10.",
  ),
}
