/** From a rule as users write it, `Tool` or `Tool(specifier)`, to something that can be matched. */

import { lookUp } from '../../core/content'
import type { Behavior, Disk } from '../../core/permission'
import { type Anchors, compilePath, type PathPattern } from './paths'
import { withPlainStar } from './wildcard'

export interface WrittenRule {
  text: string
  behavior: Behavior
  /** The settings file or flag that it came from. */
  origin: string
  /** The folder that its `/x` paths start from. */
  anchor: string
}

type Scope =
  | { kind: 'tool' }
  | { kind: 'command' | 'domain' | 'name'; pattern: string }
  | { kind: 'path'; access: 'read' | 'write'; pattern: PathPattern; isException: boolean }

/** Keeps an agent in its worktree. */
export interface Fence {
  worktree: string
  /** The user's checkout, and then any worktrees that lie between. */
  closed: readonly [string, ...string[]]
}

export interface Rule extends Omit<WrittenRule, 'anchor'> {
  tool: string
  scope: Scope
  /** `Bash(run_in_background:true)` also restricts calls whose input has that value. */
  field?: { name: string; value: string }
  /** On the one rule that Latigo adds in a worktree. */
  fence?: Fence
}

const OLD_NAMES: Record<string, string> = {
  Task: 'Agent',
  KillShell: 'TaskStop',
  MultiEdit: 'Edit',
  NotebookRead: 'Read',
}
const ACCESS: Record<string, 'read' | 'write'> = {
  Read: 'read',
  Glob: 'read',
  Grep: 'read',
  LS: 'read',
  Edit: 'write',
  Write: 'write',
  NotebookEdit: 'write',
  apply_patch: 'write',
}
/** Every tool of Latigo's own, whether or not this session has it. */
export const KNOWN = [
  ...Object.keys(ACCESS),
  ...`Bash BashOutput WebFetch WebSearch Agent Skill TodoWrite TaskStop TaskCreate TaskGet TaskList TaskUpdate LSP
    AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree Monitor CronCreate CronDelete CronList
    ToolSearch CallTool SendMessage ListAgents ScheduleWakeup Workflow ListMcpResourcesTool ReadMcpResourceTool
    SessionSearch Recall Sleep StructuredOutput BoardSplit BoardDepend BoardList SendFile Note MemorySearch`.split(
    /\s+/,
  ),
]

type Context = Omit<Anchors, 'source'> & { disk: Disk }

function scopeOf(
  tool: string,
  spec: string,
  written: WrittenRule,
  context: Context,
  complain: (problem: string) => void,
): Scope | undefined {
  const access = lookUp(ACCESS, tool)
  if (spec === '' || (spec === '*' && !access)) return { kind: 'tool' }
  if (tool === 'Bash') return { kind: 'command', pattern: withPlainStar(spec).replace(/\\([()])/g, '$1') }
  if (tool === 'Agent' || tool === 'Skill') return { kind: 'name', pattern: withPlainStar(spec) }
  if (tool === 'WebFetch') {
    if (/^domain:[^/\s]+$/.test(spec)) return { kind: 'domain', pattern: spec.slice('domain:'.length) }
    const host = spec.replace(/^(domain:)?\s*(\w+:\/\/)?/, '').split('/')[0] ?? ''
    complain(`should be WebFetch(domain:${host})`)
    return { kind: 'domain', pattern: host }
  }
  if (!access) return undefined

  const isRestriction = written.behavior !== 'allow'
  const isException = spec.startsWith('!')
  const path = isException ? spec.slice(1) : spec
  const top = /^\/[^/*]+/.exec(path)?.[0]
  if (top && context.disk.kindOf(top) && !context.disk.kindOf(written.anchor + top))
    complain(`means ${written.anchor}${path}. For the absolute path, write ${tool}(/${path})`)
  return {
    kind: 'path',
    access,
    isException,
    pattern: compilePath(path, { ...context, source: written.anchor }, isRestriction, context.disk),
  }
}

/** A tool's name, from an older one or from one in another case. */
export const toolNamed = (name: string): string =>
  lookUp(OLD_NAMES, name) ?? KNOWN.find((known) => known.toLowerCase() === name.toLowerCase()) ?? name

/** A slip in an allow rule grants nothing. A slip in a restriction is mended as far as it can be, so that it still binds. */
function parseRule(written: WrittenRule, context: Context, report: (problem: string) => void): Rule | undefined {
  const { text, behavior, origin } = written
  const say = (problem: string) => report(`${origin}: the ${behavior} rule "${text}" ${problem}.`)
  const [, name = '', gap, spec = '', close] = /^\s*([\w*-]+)(?:(\s*)\((.*?)(\))?)?\s*$/s.exec(text) ?? []
  const tool = toolNamed(name)
  const slip =
    gap !== undefined && !close
      ? 'lacks its closing parenthesis'
      : tool !== name && !lookUp(OLD_NAMES, name) && `should start with ${tool}`
  if (!name || (!close && spec.includes(')'))) {
    const guess = /^\s*(\w+)/.exec(text)?.[1] ?? ''
    const asks = behavior !== 'allow' && KNOWN.includes(guess)
    say(`is not of the form Tool or Tool(specifier), ${asks ? `so every ${guess} call will ask` : 'and has no effect'}`)
    return asks ? { text, behavior: 'ask', origin, tool: guess, scope: { kind: 'tool' } } : undefined
  }
  if (slip) say(`${slip}, ${behavior === 'allow' ? 'and has no effect' : 'but applies all the same'}`)
  if (behavior === 'allow' && slip) return undefined
  if (!spec && !KNOWN.includes(tool) && !/^mcp__|\*/.test(tool)) say('names no tool that Latigo knows')
  if (behavior === 'allow' && tool.includes('*') && !/^mcp__[^*]+__/.test(tool))
    return void say('is too wide to allow anything')

  const [, fieldName, value] = (behavior !== 'allow' && /^(\w+):(.+)$/.exec(spec)) || []
  const field = fieldName && value && value !== '*' ? { field: { name: fieldName, value } } : undefined
  const scope = scopeOf(tool, spec.trim(), written, context, say)
  if (scope) return { text, behavior, origin, tool, scope, ...field }
  if (field) return { text, behavior, origin, tool, scope: { kind: 'name', pattern: '' }, ...field }
  say(
    `has a specifier, which ${tool} does not take, ${behavior === 'allow' ? 'and has no effect' : `so it applies to all of ${tool}`}`,
  )
  return behavior === 'allow' ? undefined : { text, behavior, origin, tool, scope: { kind: 'tool' } }
}

/** Several restrictions in one string would make one pattern that matches none of them. */
function separated(rule: WrittenRule, report: (problem: string) => void): WrittenRule[] {
  const texts = rule.behavior === 'allow' ? [rule.text] : rule.text.split(/(?<=\))[\s,]+(?=[A-Z]\w+\()/)
  if (texts.length > 1)
    report(`${rule.origin}: the ${rule.behavior} rule "${rule.text}" is several rules in one string, and each applies.`)
  return texts.map((text) => ({ ...rule, text }))
}

export const parseRules = (
  written: readonly WrittenRule[],
  context: Context,
  report: (problem: string) => void,
): Rule[] =>
  written.flatMap((rule) => separated(rule, report)).flatMap((rule) => parseRule(rule, context, report) ?? [])

export const cite = ({ behavior, text, origin }: Rule): string => `the ${behavior} rule ${text} in ${origin}`
