/** What the model of the soak says, round after round. */
import { join } from 'node:path'
import type { Call } from '../../support/model'
import { proofOf, sourcePath } from '../../support/workspace'

interface Line {
  reply: Call | string
  /** Must be near the end of the next request. */
  proof: string
}

export const FILES = 1000
/** The requests of one round, two of them a subagent's. */
export const ROUND = 20

export function lineAt(step: number, cwd: string): Line {
  const file = step % FILES
  const [path, proof] = [sourcePath(file), proofOf(file)]
  const shell = (command: string) => ({ reply: { name: 'Bash', input: { command } }, proof })
  switch (step % ROUND) {
    case 2:
      return shell(`echo ${step} > progress.txt && cat ${path}`)
    case 6: {
      const prompt = `Run errand ${step}.`
      return { reply: { name: 'Agent', input: { description: 'An errand', prompt } }, proof: prompt }
    }
    case 7:
    case 12:
      return shell(`cat ${path}`)
    case 8:
      return { reply: `The errand ended at step ${step}.`, proof: `ended at step ${step}.` }
    case 16:
      return { reply: { name: 'Grep', input: { pattern: `item_${file}_`, path, output_mode: 'content' } }, proof }
    default:
      return { reply: { name: 'Read', input: { file_path: join(cwd, path) } }, proof }
  }
}
