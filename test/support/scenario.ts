// One test's world: a scratch repository and home, a fake model server, and the real executable between them.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { bedrockEnv } from './fake/anthropic/bedrock'
import { vertexEnv } from './fake/anthropic/vertex'
import { startFakeServer } from './fake/server'
import type { Call, ProtocolName, ScriptStep, ServerOptions } from './fake/types'
import { type ProcessOptions, startProcess } from './process'
import { afterThisTest } from './setup'
import { scratchFolder } from './system'

export { alive, needs, until } from './system'

export const protocols: ProtocolName[] = ['anthropic', 'chat', 'responses', 'gemini']

export const call = (name: string, input: unknown = {}): Call => ({ name, input })

type ScenarioOptions = {
  protocol?: ProtocolName
  files?: Record<string, string | Uint8Array>
  script?: ScriptStep[]
  threads?: ServerOptions['threads']
  server?: ServerOptions
}

/** `cwd` is relative to the repository. An `env` value of undefined removes the variable. */
type RunOptions = Partial<ProcessOptions> & { model?: string | false }

export const MODELS = {
  anthropic: 'claude-sonnet-5-6',
  chat: 'openai/fake-model',
  responses: 'openai/gpt-6.2-sol',
  gemini: 'google/gemini-4-neon',
  bedrock: 'bedrock/claude-sonnet-5-6',
  vertex: 'vertex/claude-sonnet-5-6',
}

const providerEnv = (url: string) => ({
  anthropic: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'fake-anthropic-key' },
  chat: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'fake-openai-key' },
  responses: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'fake-openai-key' },
  gemini: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'fake-gemini-key' },
  bedrock: bedrockEnv(url),
})

export type Scenario = Awaited<ReturnType<typeof scenario>>

export async function scenario({
  protocol = 'anthropic',
  files = {},
  script,
  threads,
  server: limits,
}: ScenarioOptions = {}) {
  const root = scratchFolder()
  const [repo, home, tmp] = [join(root, 'repo'), join(root, 'home'), join(root, 'tmp')]
  for (const folder of [repo, home, tmp]) mkdirSync(folder)

  const server = await startFakeServer(script, { threads, ...limits })
  afterThisTest(() => {
    server.close()
    const problems = server.problems()
    if (problems.length > 0) throw new Error(`The fake model server objects:\n- ${problems.join('\n- ')}`)
  })

  const envFor = (name: ProtocolName) =>
    name === 'vertex' ? vertexEnv(server.url, root) : providerEnv(server.url)[name]
  const env: ProcessOptions['env'] = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: tmp,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    LATIGO_RETRY_BASE_MS: '5',
    ...envFor(protocol),
  }

  const path = (relative: string) => resolve(repo, relative)
  function write(relative: string, data: string | Uint8Array) {
    mkdirSync(dirname(path(relative)), { recursive: true })
    writeFileSync(path(relative), data)
  }
  for (const [relative, data] of Object.entries(files)) write(relative, data)

  function withModel(args: string[], model: string | false = MODELS[protocol]) {
    const namesModel = args.some((arg) => /^--model(=|$)/.test(arg))
    return model && !namesModel ? ['--model', model, ...args] : args
  }

  function start(args: string[], { model, cwd = '.', ...options }: RunOptions = {}) {
    return startProcess(executable(), withModel(args, model), {
      cwd: path(cwd),
      env: { ...env, ...options.env },
      stdin: options.stdin,
    })
  }

  return {
    repo,
    home,
    env,
    /** The variables that point a protocol at this server. */
    envFor,
    url: server.url,
    requests: server.requests,
    lookUps: server.lookUps,
    connections: server.connections,
    script: server.script,
    thread: server.thread,
    /** The requests of one thread, or without a key those of the main agent. */
    of: (key?: string) => server.requests.filter(({ thread }) => thread === key),
    /** The command line that `start` would run. */
    command: (args: string[], model?: string | false) => [executable(), ...withModel(args, model)],
    start,
    run: (args: string[], options?: RunOptions) => start(args, options).done,
    path,
    write,
    read: (relative: string) => readFileSync(path(relative), 'utf8'),
    bytes: (relative: string) => readFileSync(path(relative)),
    logPath: (sessionId?: string) => findLog(home, sessionId),
    logEntries: (sessionId?: string) => readEntries(findLog(home, sessionId)),
  }
}

/** Has the model make `calls` in one reply, with every permission, and returns what it got back. */
export async function runCalls(
  calls: Call[],
  {
    args = [],
    env = {},
    ...options
  }: Omit<ScenarioOptions, 'script'> & Pick<RunOptions, 'env'> & { args?: string[] } = {},
) {
  const s = await scenario({ ...options, script: [{ calls }, { text: 'done' }] })
  const run = await s.run(['-p', 'go', '--dangerously-skip-permissions', ...args], { env })
  const results = s.requests[1]?.results
  if (!results) throw new Error(`No results reached the model. Exit ${run.code ?? run.signal}: ${run.stderr}`)
  return { s, run, results }
}

function executable(): string {
  const path = process.env.LATIGO_TEST_EXECUTABLE
  if (!path) throw new Error('LATIGO_TEST_EXECUTABLE is not set. `npm test` compiles the executable and sets it.')
  return resolve(path)
}

/** The log of one session, or else the one that was written last. */
function findLog(home: string, sessionId = ''): string {
  const projects = join(home, '.latigo', 'projects')
  const log = (existsSync(projects) ? readdirSync(projects, { recursive: true, encoding: 'utf8' }) : [])
    .filter((name) => name.split('/').length === 2 && name.endsWith(`${sessionId}.jsonl`))
    .map((name) => join(projects, name))
    .sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs)
    .at(-1)
  if (!log) throw new Error(`No session log under ${projects}`)
  return log
}

/** Leaves out the header, and a last line that is still being written. */
const readEntries = (log: string): any[] =>
  readFileSync(log, 'utf8')
    .split('\n')
    .slice(1, -1)
    .map((line) => JSON.parse(line))
