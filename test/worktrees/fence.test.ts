// Commands that are too destructive to run, put to the pure decision.
import { expect, test } from 'bun:test'
import { inWorktree } from '../../src/permissions/worktree'
import { bash, policyFor } from '../permissions/policy'

const base = policyFor({ cwd: '/w/code/app', mode: 'bypassPermissions', allow: ['Bash', 'Edit(//w/**)'] })
const policy = { ...base, ...inWorktree(base, { path: '/w/home/.latigo/worktrees/app/a', origin: '/w/code/app' }) }

test.each([
  ['rm -rf /w/code/app/src', 'deny'],
  ['rm -rf /w/code', 'deny'],
  ['mv /w/code /w/old', 'deny'],
  ['git -C /w/code/app reset --hard', 'deny'],
  ['sh -c "cd /w/code/app && git stash"', 'deny'],
  ['sed -i s/a/b/ /w/code/app/a', 'deny'],
  ['rm -rf src /w/code/application', 'allow'],
  ['git reset --hard', 'allow'],
  ['cd /w/code/app && ls', 'allow'],
] as const)('in a worktree, `%s` gets %s', (script, verdict) => {
  expect(bash(policy, script).verdict).toBe(verdict)
})
