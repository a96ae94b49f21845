import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import type { Scenario } from '../headless/helpers'
import type { Call, ScriptStep } from '../support/fake/types'
import { call } from '../support/scenario'

export const bash = (command: string) => call('Bash', { command })
export const ALLOW = ['--allowedTools', 'Bash,Edit,Write']

/** Every path under a folder, with its mode and content. */
export function treeOf(root: string, prefix = ''): Record<string, string> {
  const tree: Record<string, string> = {}
  for (const name of readdirSync(join(root, prefix)).filter((name) => name !== '.git')) {
    const [path, full] = [join(prefix, name), join(root, prefix, name)]
    const stats = lstatSync(full)
    const mode = (stats.mode & 0o7777).toString(8)
    if (stats.isSymbolicLink()) tree[path] = `link ${readlinkSync(full)}`
    else if (stats.isFile()) tree[path] = `file ${mode} ${readFileSync(full, 'latin1')}`
    else Object.assign(tree, { [path]: `folder ${mode}` }, treeOf(root, path))
  }
  return tree
}

/** One more turn of the folder's session, with a reply for each call. Returns the request that it began with. */
export async function turn(s: Scenario, prompt: string, calls: (Call | ScriptStep)[] = [], breaksPrefix = false) {
  const steps = [...calls.map((each) => ('name' in each && typeof each !== 'function' ? { calls: [each] } : each))]
  const [first, ...rest] = [...steps, { thinking: 'Hmm.', text: `did ${prompt}` }]
  s.script([breaksPrefix ? { ...first, breaksPrefix } : first, ...rest])
  const at = s.requests.length
  const run = await s.run(['-p', prompt, '--continue', ...ALLOW])
  if (run.code !== 0) throw new Error(`The turn failed: ${run.stderr}`)
  return s.requests[at]
}

export const latigo = (s: Scenario, ...args: string[]) => s.run(args, { model: false })

/** Runs a command that must succeed, and returns what it printed. */
export async function yes(s: Scenario, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await latigo(s, ...args, '--yes')
  if (code !== 0 || stderr) throw new Error(`latigo ${args.join(' ')} gave ${code}: ${stderr}${stdout}`)
  return stdout
}

/** Ten numbered lines, some of them replaced. */
export const lines = (replaced: Record<number, string> = {}, end = '\n') =>
  Array.from({ length: 10 }, (_, index) => (replaced[index + 1] ?? `line ${index + 1}`) + end).join('')
