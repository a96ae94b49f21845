import { existsSync, realpathSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../core/errors'
import { isBlank, isInside } from '../core/text'
import { gitRoot } from '../host/git'
import { readUserFile } from './user-file'

export interface Instructions {
  path: string
  text: string
}

/** The repository's `CLAUDE.md`, or else its `AGENTS.md`. A bad one is reported, and the session starts. */
export function loadInstructions(cwd: string, warn: (message: string) => void): Instructions | undefined {
  const root = gitRoot(cwd) ?? cwd
  for (const path of ['CLAUDE.md', 'AGENTS.md'].map((name) => join(root, name))) {
    try {
      if (!statSync(path, { throwIfNoEntry: false })?.isFile()) continue
      // Or a cloned repository could have any of the user's files sent to the model.
      if (!isInside(root, realpathSync(path)))
        throw new Error(`${path} was not loaded: it links to a file outside the project.`)
      const text = readUserFile(path, 'the instruction file')
      if (text.includes('\uFFFD'))
        warn(`${path} is not valid UTF-8, so some of its characters were lost. Save it as UTF-8.`)
      if (path.endsWith('CLAUDE.md') && /^@(\.\/)?AGENTS\.md$/.test(text.trim())) {
        if (!existsSync(join(root, 'AGENTS.md'))) warn(`${path} only points to AGENTS.md, and there is no such file.`)
      } else if (!isBlank(text)) return { path, text }
    } catch (error) {
      warn(messageOf(error))
    }
  }
  return undefined
}
