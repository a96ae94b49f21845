/** Where a project's memory is. */
import { existsSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { type Env, isOn } from '../../core/env'
import { isInside } from '../../core/text'
import { claudeHome, claudeKey, latigoHome, projectFolder, userHome } from '../../host/app'
import { mainCheckout } from '../../host/git'
import type { Settings } from '../settings'

export const INDEX = 'MEMORY.md'

/** As real paths. Neither need exist. */
export interface MemoryFolders {
  own: string
  /** Claude Code's, which is only read. */
  claude: string
}

interface Place {
  cwd: string
  env: Env
  /** Also expands `~`. */
  real(path: string): string
}

function claudeName(path: string): string {
  const { key, isCut } = claudeKey(path)
  if (!isCut) return key
  const hash = path.split('').reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0)
  return key + Math.abs(hash).toString(36)
}

/** Its files are written unasked, so it cannot be a folder that is there for something else. */
function chosenFolder({ cwd, env, real }: Place, settings: Settings, warn: (message: string) => void) {
  const setting = settings.all('autoMemoryDirectory').at(-1)
  if (!setting) return undefined
  const folder = real(setting.value)
  const held = [userHome(env), latigoHome(env), claudeHome(env), cwd].find((each) => isInside(folder, real(each)))
  const isAnchored = isAbsolute(setting.value) || /^~(\/|$)/.test(setting.value)
  if (isAnchored && !held) return folder
  const problem = isAnchored ? `be a folder of its own, not one that holds ${held}` : 'start with / or ~/'
  warn(`${setting.source.file}: "autoMemoryDirectory" must ${problem}, and was ignored.`)
  return undefined
}

/** `env` has the variables from settings. */
export const isMemoryOn = (settings: Settings, env: Env): boolean =>
  !isOn(env, 'CLAUDE_CODE_DISABLE_AUTO_MEMORY') && (settings.get('autoMemoryEnabled') ?? true)

export function memoryFolders(place: Place, settings: Settings, warn: (message: string) => void): MemoryFolders {
  const { cwd, env, real } = place
  const root = mainCheckout(cwd) ?? cwd
  const ofClaude = (start: string) => real(join(claudeHome(env), 'projects', claudeName(start), 'memory'))
  const usual = {
    own: real(join(projectFolder(env, root), 'memory')),
    claude: [root, cwd].map(ofClaude).find((folder) => existsSync(folder)) ?? ofClaude(root),
  }
  const chosen = chosenFolder(place, settings, warn)
  if (!chosen) return usual
  return isInside(real(claudeHome(env)), chosen) ? { ...usual, claude: chosen } : { ...usual, own: chosen }
}
