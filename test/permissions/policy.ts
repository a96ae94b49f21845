// Policies for testing the pure decision function. It only looks at the disk, so any command may be put to it.
import { once } from '../../src/core/memoize'
import type { Behavior, Effect } from '../../src/core/permission'
import { openDisk } from '../../src/host/disk'
import { decide } from '../../src/permissions/decide'
import type { Policy } from '../../src/permissions/policy'
import { secretPatterns } from '../../src/permissions/protected'
import { parseRules } from '../../src/permissions/rules/parse'

type Options = Partial<Policy> & Partial<Record<Behavior, string[]>> & { cwd?: string; problems?: string[] }

export function policyFor({
  allow = [],
  ask = [],
  deny = [],
  cwd = '/w/app',
  problems = [],
  ...overrides
}: Options = {}): Policy {
  const { home = '/w/home', working = [cwd], disk = openDisk(cwd, () => false) } = overrides
  const parse = (behavior: Behavior, texts: string[]) =>
    parseRules(
      texts.map((text) => ({ text, behavior, origin: 'settings.json', anchor: cwd })),
      { home, working, disk },
      (problem) => problems.push(problem),
    )
  const latigoHome = `${home}/.latigo`
  return {
    mode: 'default',
    rules: [...parse('allow', allow), ...parse('ask', ask), ...parse('deny', deny)],
    secrets: once(() =>
      parse(
        'deny',
        secretPatterns(latigoHome, latigoHome).map((pattern) => `Read(${pattern})`),
      ),
    ),
    home,
    latigoHome,
    working,
    readable: [],
    configuration: [],
    planFile: `${latigoHome}/plans/plan.md`,
    blockReadsOutside: false,
    blockWritesOutside: false,
    neverAsk: false,
    allowsSandboxed: false,
    disk,
    ...overrides,
  }
}

export const judge = (policy: Policy, tool: string, ...effects: Effect[]) =>
  decide(policy, { tool, input: {}, effects })

export const bash = (policy: Policy, script: string) =>
  judge(policy, 'Bash', { kind: 'exec', script, cwd: policy.working[0] ?? '/' })
