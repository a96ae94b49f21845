/** Keeps the conversation up to date with the instruction files. What has been loaded is known from the log alone. */

import { relative } from 'node:path'
import { type Finder, type InstructionFile, instructionFinder } from '../config/instructions'
import type { SettingsStore } from '../config/settings'
import { instructionsNotice, labelIn, withdrawalNotice } from '../context/instructions'
import type { AgentDefinition } from '../core/agent'
import type { Notice } from '../core/entry'
import { type Env, isOn } from '../core/env'
import { withoutRepeats } from '../core/event'
import { isInside } from '../core/text'
import { userHome } from '../host/app'
import { digest } from '../host/digest'
import { mayShow } from '../permissions/decide'
import { inCheckout } from '../permissions/worktree'
import type { Log } from '../session/log'
import type { Gate } from './gate'
import type { SessionOptions } from './options'
import { lastTouched, pathFrom } from './touched'

export interface Instructions {
  /** A `NoticeSource`. */
  notices(): Notice[]
  /** The notices that using these paths would add. */
  noticesFor(paths: readonly string[]): Notice[]
  /** The files in force, in the order in which they apply. */
  instructionFiles(): (InstructionFile & { label: string })[]
  /** Of the paths that were just used or attached, one that makes the file apply. */
  triggerOf(file: InstructionFile): string | undefined
}

interface Parts {
  options: SessionOptions
  /** With the variables from settings. */
  env: Env
  store: SettingsStore
  gate: Gate
  log: Log
  definition: AgentDefinition | undefined
  warn(message: string): void
}

export function openInstructions({ options, env, store, gate, log, definition, warn }: Parts): Instructions {
  // In a worktree too they are the checkout's, where the files that git does not track are.
  const cwd = gate.start
  const original = (path: string) => inCheckout(gate.policy(), path)
  const { conversation } = log
  const isOff = options.bare || definition?.omitClaudeMd
  const home = userHome(options.env)
  const warnOnce = withoutRepeats(warn)
  const worded = new WeakMap<InstructionFile, Notice>()
  let current: { rules: unknown; find: Finder } | undefined
  let attached: readonly string[] = []

  const touched = () => lastTouched(conversation, gate.folder(), home).map(original)
  const labelOf = (path: string) =>
    isInside(cwd, path)
      ? relative(cwd, path).replace(/^~\//, './~/')
      : isInside(home, path)
        ? `~/${relative(home, path)}`
        : path
  const knownLabels = () => [...conversation.notices.keys()].flatMap((topic) => labelIn(topic) ?? [])

  function finder(): Finder {
    const policy = gate.policy()
    // The rules are built anew whenever a setting or a grant changes.
    if (current?.rules !== policy.rules) {
      const excludes = store.current.list('claudeMdExcludes')
      const mayRead = (path: string) => mayShow(policy, path)
      const includesAdded = isOn(env, 'CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD')
      const find = instructionFinder(
        { ...options, cwd },
        {
          working: policy.working.map(original),
          includesAdded,
          excludes,
          mayRead,
          isTrusted: store.isTrusted,
          warn: (message, content = '') => warnOnce(message, digest(content)),
        },
      )
      current = { rules: policy.rules, find }
    }
    return current.find
  }

  function filesFor(paths: readonly string[]): InstructionFile[] {
    if (isOff) return []
    const files = finder()(
      [...paths, ...touched()],
      knownLabels().map((label) => pathFrom(label, cwd, home)),
    )
    const isBarred = ({ scope, path, real, importer }: InstructionFile): boolean =>
      (scope !== 'managed' && [path, real].some((each) => options.guard?.('read', each))) ||
      files.some((each) => each.path === importer && isBarred(each))
    return options.guard ? files.filter((file) => !isBarred(file)) : files
  }

  function noticeOf(file: InstructionFile): Notice {
    const notice =
      worded.get(file) ??
      instructionsNotice({ ...file, label: labelOf(file.path), subfolder: file.subfolder && labelOf(file.subfolder) })
    worded.set(file, notice)
    return notice
  }

  return {
    notices() {
      if (isOff) return []
      const notices = filesFor([]).map(noticeOf)
      const labels = new Set(notices.map(({ label }) => label))
      return [
        ...knownLabels()
          .filter((label) => !labels.has(label))
          .map(withdrawalNotice),
        ...notices,
      ]
    },
    noticesFor(paths) {
      attached = paths.map(original)
      const anyway = new Set(filesFor([]))
      return filesFor(attached)
        .filter((file) => !anyway.has(file))
        .map(noticeOf)
    },
    instructionFiles: () => filesFor([]).map((file) => ({ ...file, label: labelOf(file.path) })),
    triggerOf: ({ real }) =>
      [...touched(), ...attached]
        .find((path) => finder()([path], []).some((file) => file.real === real))
        ?.replace(/\/\.$/, ''),
  }
}
