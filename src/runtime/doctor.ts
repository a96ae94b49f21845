/** Checks what a session needs, with no request to any server. */
import { join } from 'node:path'
import { openSettings, type SettingsStore } from '../config/settings'
import { retryVariables, shellVariables, timeoutVariables } from '../config/variables'
import type { Env } from '../core/env'
import { messageOf } from '../core/errors'
import { extensionLine } from '../core/extension'
import { count } from '../core/text'
import { latigoHome, projectFolder, ripgrepPath } from '../host/app'
import { run, which } from '../host/process'
import { sandboxProblem } from '../host/sandbox/check'
import { findShell } from '../host/shell/dialects'
import { readiness } from '../providers/local/prepare'
import { variablesOf } from './environment'
import { inspectExtensions } from './extensions'
import { loadPlugins } from './extensions/plugins'
import { openGate } from './gate'
import { openModels } from './models'
import { HELPER } from './models/keys'
import { chainOf } from './models/lineup'
import type { ExtensionOptions } from './options'

export interface Finding {
  /** `fail` is for something that a session needs. */
  status: 'ok' | 'warn' | 'fail'
  detail: string
  remedy?: string
}

type Options = ExtensionOptions & { model?: string | undefined }

interface Setup {
  options: Options
  store: SettingsStore
  /** With the variables from settings. */
  env: Env
  unreadable: string[]
  warnings: string[]
}

const ok = (detail: string): Finding[] => [{ status: 'ok', detail }]
const noSession = ({ env, cwd }: Options) => join(projectFolder(env, cwd), 'none')

function settings({ store, env, unreadable }: Setup): Finding[] {
  const { applied, skipped, problems } = store.current
  const files = [...new Set([...applied, ...skipped].map(({ source }) => source.file))]
  const findings = [
    ...unreadable.map(
      (detail): Finding => ({ status: 'fail', detail, remedy: 'Mend the file. No session starts until then.' }),
    ),
    ...problems.map(
      (detail): Finding => ({
        status: 'warn',
        detail,
        remedy: 'Mend or remove that part of the file, unless it is there for Claude Code.',
      }),
    ),
  ]
  try {
    retryVariables(env)
    shellVariables(env)
    timeoutVariables(env, false)
  } catch (error) {
    findings.push({ status: 'fail', detail: messageOf(error) })
  }
  return findings.length > 0 ? findings : ok(files.join(', ') || 'none are set')
}

function rules({ options, store }: Setup): Finding[] {
  const findings: Finding[] = []
  const gate = openGate({
    options,
    store,
    session: { folder: noSession(options), planFile: join(latigoHome(options.env), 'plans/none.md') },
    warn: (detail) =>
      findings.push({ status: 'warn', detail, remedy: 'Change or remove it; see docs/permissions.md.' }),
  })
  return [...ok(`${count(gate.policy().rules.length, 'rule')}, in ${gate.mode()} mode`), ...findings]
}

function trust({ store, warnings }: Setup): Finding[] {
  if (store.isTrusted()) return ok('this folder is trusted')
  const { problems } = store.current
  const details = warnings.filter((warning) => !problems.includes(warning))
  if (details.length === 0) return ok('this folder is not trusted, and no setting needs it to be')
  return details.map((detail) => ({ status: 'warn', detail }))
}

async function model({ options, store, env }: Setup): Promise<Finding[]> {
  const known = { env, settings: store.current }
  const models = openModels(options, known)
  const chain = chainOf(models, known, models.find(options.model ?? models.configured()), [])
  if (chain.some(({ endpoint }) => endpoint.keySource === HELPER)) await models.keyring.helper?.key()
  return chain.flatMap(({ endpoint: { apiKey, authToken, keySource }, ...target }) => {
    if (target.profile.protocol === 'local')
      return ok(`${target.id}, ${readiness(target.name, latigoHome(options.env), env)}`)
    const key = (apiKey ?? authToken) ? `the key from ${keySource}` : 'no key'
    return ok(`${models.describe(target).id}, with ${key} (not tried against the server)`)
  })
}

/** The first line of `--version`, or the finding for a program that is missing or does not run. */
async function version(find: () => string | undefined, { options }: Setup, otherwise: Finding): Promise<Finding[]> {
  try {
    const [program, { cwd, env }] = [find(), options]
    const result = program && (await run([program, '--version'], { cwd, env, timeoutMs: 10_000, maxBytes: 10_000 }))
    return result && result.code === 0 ? ok(result.stdout.split('\n')[0] ?? '') : [otherwise]
  } catch {
    return [otherwise]
  }
}

const ripgrep = (setup: Setup) =>
  version(ripgrepPath, setup, {
    status: 'fail',
    detail: 'The copy that comes with Latigo is missing or does not run, so Grep and Glob cannot work.',
    remedy: 'Install Latigo again, without --omit=optional.',
  })

const git = (setup: Setup) =>
  version(() => which('git', setup.options.env), setup, {
    status: 'warn',
    detail: "git is missing or does not run, so the model will not see the repository's status.",
    remedy: 'Install git, and put it on the PATH.',
  })

const shell = (setup: Setup) =>
  version(() => findShell(setup.options.env)?.path, setup, {
    status: 'fail',
    detail: 'Commands need bash or zsh, and neither runs from the PATH.',
    remedy: 'Install one, or name it in LATIGO_SHELL.',
  })

async function sandbox({ options, store }: Setup): Promise<Finding[]> {
  const isOn = store.current.get('sandbox.enabled')
  const found = await sandboxProblem(options.env)
  if (!found) return ok(isOn ? 'on' : 'off; to use it, run latigo config set sandbox.enabled true')
  const detail = `It is ${isOn ? 'on, but cannot' : 'off, and could not'} start: ${found.problem}`
  return [{ status: isOn ? 'fail' : 'warn', detail, remedy: found.remedy }]
}

/** A broken one disables only itself, so it is no failure of the set-up. */
async function extensions({ options, store, env }: Setup): Promise<Finding[]> {
  // Each problem has its row.
  const site = { options, store, warn() {} }
  const { enabled, report } = await loadPlugins(site)
  const all = [...report, ...(await inspectExtensions({ ...site, env, plugins: enabled }))]
  return all.map((info) => ({
    status: info.status === 'ok' ? 'ok' : 'warn',
    detail: `${extensionLine(info)}${info.tokens ? ` (${count(info.tokens, 'token')})` : ''}`,
  }))
}

export async function diagnose(options: Options): Promise<(Finding & { check: string })[]> {
  const [warnings, unreadable]: [string[], string[]] = [[], []]
  const store = await openSettings(
    options,
    (message) => warnings.push(message),
    (message) => unreadable.push(message),
  )
  const setup = { options, store, env: variablesOf(options.env, store.current), unreadable, warnings }
  const checks = Object.entries({ settings, rules, trust, model, ripgrep, git, shell, sandbox, extensions })
  const results = checks.map(async ([check, examine]) => {
    try {
      return (await examine(setup)).map((finding) => ({ check, ...finding }))
    } catch (error) {
      // What would stop a session says how to mend it.
      return [{ check, status: 'fail' as const, detail: messageOf(error) }]
    }
  })
  return (await Promise.all(results)).flat()
}
