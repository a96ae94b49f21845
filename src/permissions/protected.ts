/** Paths with a special standing, whatever the rules say. */
import { isInside } from '../core/text'
import type { Policy } from './policy'

const names = (list: string) => new Set(list.split(/\s+/))

// Each of these is run or obeyed by some program that the user starts without a thought.
export const PROTECTED_FOLDERS = names(
  '.git .claude .latigo .agents .vscode .idea .husky .cargo .devcontainer .yarn .mvn .ssh',
)
export const PROTECTED_FILES =
  names(`.gitconfig .gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv
  .zlogin .zlogout .profile .envrc .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml .bazelrc .pre-commit-config.yaml
  lefthook.yml .lefthook.yml .ripgreprc .mcp.json .claude.json`)

/** The parts of Latigo's home that are the agent's own to write. */
const WORKSPACE_IN_HOME = /^\/(plans|worktrees|projects\/[^/]+\/memory)(\/.*)?$/s

const AGENT_MEMORY = /\/\.latigo\/agent-memory\/[^/]+$/

/** The part of the path that makes writing it need the user's word, if any does. */
export function protectedPart(path: string, { latigoHome, configuration, memory }: Policy): string | undefined {
  // In any case, since macOS takes `.GIT` for `.git`.
  let rest = path.toLowerCase()
  const isInHome = isInside(latigoHome.toLowerCase(), rest)
  // A setting can put memory anywhere in the home, and an agent can keep its own in the project.
  if (memory && isInside(memory.own, path) && (isInHome || AGENT_MEMORY.test(memory.own)))
    rest = path.slice(memory.own.length).toLowerCase()
  else if (isInHome) {
    const own = WORKSPACE_IN_HOME.exec(rest.slice(latigoHome.length))
    if (!own) return "Latigo's home"
    rest = own[2] ?? ''
  }
  const settings = configuration.find((each) => isInside(each, path))
  if (settings) return settings
  const segments = rest.replace(/\/\.(claude|latigo)\/worktrees\//g, '/').split('/')
  const name =
    segments.find((segment) => PROTECTED_FOLDERS.has(segment)) ??
    segments.slice(-1).find((segment) => PROTECTED_FILES.has(segment))
  return name ?? (/\/\.config\/git(\/|$)/.test(rest) ? '.config/git' : undefined)
}

/** As path patterns. */
export const secretPatterns = (latigoHome: string, claudeHome: string): string[] => [
  ...[latigoHome, claudeHome].flatMap((folder) => [`/${folder}/credentials.json`, `/${folder}/.credentials.json`]),
  `/${latigoHome}/auth.json`,
  `/${latigoHome}/mcp.json`,
  `/${latigoHome}/mcp/auth`,
  `/${latigoHome}/plugins/secrets.json`,
  // With a run's token, a command could answer that run's questions.
  `/${latigoHome}/background`,
  `/${latigoHome}/gateway`,
  `/${latigoHome}/board`,
  // They hold copies of files such as `.env`.
  `/${latigoHome}/checkpoints`,
  `/${latigoHome}/projects/*/*/originals`,
  '~/.claude.json',
  '~/.ssh/id_*',
  '!~/.ssh/*.pub',
  '~/.aws/credentials',
  '~/.config/gcloud',
  '~/.config/gh/hosts.yml',
  '~/.docker/config.json',
  '~/.git-credentials',
  '~/.netrc',
  '//proc/*/environ',
  '//proc/*/task/*/environ',
]
