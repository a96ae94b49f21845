// Each main limit of docs/limits.md is passed, under a cap on memory and on CPU time, and is met by a clear refusal.
import { expect } from 'bun:test'
import { declaring, serve, USER } from '../mcp/helpers'
import type { Call } from '../support/fake/types'
import { startProcess } from '../support/process'
import { call, needs, type Scenario, scenario } from '../support/scenario'

const capped = needs('prlimit')
/** The runtime reserves about 2 GB of this at its start, and touches little of it. */
const CAPS = ['--data=3000000000', '--cpu=20', '--core=0']

interface Case {
  files?: Record<string, string>
  /** What follows `latigo`, in bash, where `$DEEP` is a deeply nested JSON object. */
  line?: string
  calls?: Call[]
  /** The model's server sends this without end. */
  endless?: string
}

const lists = (depth: number) => '['.repeat(depth) + ']'.repeat(depth)
const DEEP = `{"a":${lists(50_000)}}`
const TOO_DEEP = 'nested over 200 levels deep'
const TOO_LARGE = 'a message of over 50 MB'
const STREAM = '-p --input-format stream-json --output-format stream-json'
const over = (size: number) => 'x'.repeat(size + 1)
const numbered = <Item>(count: number, make: (n: number) => Item) => Array.from({ length: count }, (_, n) => make(n))
const bash = (command: string): Case => ({ calls: [call('Bash', { command })] })
const skill = (header: string): Case => ({ files: { '.claude/skills/a/SKILL.md': `---\n${header}\n---\nText` } })
const listed = (server: object): Case => ({ files: { [USER]: declaring({ server }) }, line: 'mcp list' })

const hook = (command: string): Case => ({
  files: {
    '../home/.latigo/settings.json': JSON.stringify({
      hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] },
    }),
  },
  calls: [call('Glob', { pattern: '*' })],
})

const aliases = numbered(12, (n) => `  a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join('\n')

const CASES: [input: string, refusal: string | RegExp, () => Case][] = [
  ['endless piped input', 'The piped input is over 10 MB', () => ({ line: '-p < <(yes)' })],
  ['a long line of stream-json', 'is over 64 MB', () => ({ line: `${STREAM} < <(yes | tr -d '\\n' | head -c 70M)` })],
  ['deep stream-json', TOO_DEEP, () => ({ line: `${STREAM} <<< "$DEEP"` })],
  ["an editor's long message", '32 MB at most', () => ({ line: `acp < <(yes | tr -d '\\n' | head -c 40M)` })],
  ["an editor's deep message", TOO_DEEP, () => ({ line: 'acp <<< "$DEEP"' })],
  ['an endless pipe for a flag', 'over the limit of 1 MB', () => ({ line: '-p go --system-prompt-file <(yes)' })],
  ['a device for a flag', 'over the limit of 1 MB', () => ({ line: '-p go --settings /dev/zero' })],
  [
    'a deep --json-schema',
    /argument '.{60}' is invalid. It is nested over 200 levels deep/,
    () => ({ line: '-p go --json-schema "$DEEP"' }),
  ],
  ['deep --agents', TOO_DEEP, () => ({ line: '-p go --agents "$DEEP"' })],
  ['large settings', 'the limit is 1 MB', () => ({ files: { '.claude/settings.json': over(2e6) } })],
  ['deep settings', `settings.json is ${TOO_DEEP}`, () => ({ files: { '.claude/settings.json': DEEP } })],
  ['a deep .mcp.json', `.mcp.json is ${TOO_DEEP}`, () => ({ files: { '.mcp.json': DEEP } })],
  ['a large CLAUDE.md', 'the limit is 1 MB', () => ({ files: { 'CLAUDE.md': over(2e6) } })],
  [
    'a chain of imports',
    'imports go 4 files deep',
    () => ({ files: Object.fromEntries([['CLAUDE.md', '@0.md'], ...numbered(9, (n) => [`${n}.md`, `@${n + 1}.md`])]) }),
  ],
  [
    'many imports',
    'imports over 200 files',
    () => ({
      files: Object.fromEntries([
        ['CLAUDE.md', numbered(300, (n) => `@${n}.md`).join('\n')],
        ...numbered(300, (n) => [`${n}.md`, 'x']),
      ]),
    }),
  ],
  [
    'many imports that are missing',
    'imports over 200 files',
    () => ({ files: { 'CLAUDE.md': numbered(50_000, (n) => `@${n}.md`).join('\n') } }),
  ],
  ['deep YAML', TOO_DEEP, () => ({ files: { '.claude/rules/a.md': `---\npaths: ${lists(100_000)}\n---\nText` } })],
  [
    'YAML aliases that multiply',
    /header cannot be read.*list of patterns/,
    () => ({ files: { '.claude/rules/a.md': `---\npaths:\n  a0: &a0 [x]\n${aliases}\n---\nText` } }),
  ],
  ["a skill's deep YAML", TOO_DEEP, () => skill(`description: a\nhooks: ${lists(50_000)}`)],
  ['a large skill', 'the limit is 200 KB', () => skill(`description: ${over(3e5)}`)],
  ['a long command', '500,000 characters at most', () => bash('echo a;'.repeat(100_000))],
  ['deep subshells', 'nesting depth exceeded', () => bash(`${'( '.repeat(20_000)}true${' )'.repeat(20_000)}`)],
  ['deep substitutions', 'nested too deeply', () => bash(`echo ${'$(echo '.repeat(20)}${')'.repeat(20)}`)],
  ["a call's deep arguments", TOO_DEEP, () => ({ calls: [{ name: 'Glob', rawInput: DEEP }] })],
  ["a hook's endless output", 'it printed over 10 MB', () => hook('yes')],
  ["a hook's deep output", TOO_DEEP, () => hook('printenv DEEP')],
  ["an MCP server's endless message", TOO_LARGE, () => listed({ command: 'sh', args: ['-c', "yes | tr -d '\\n'"] })],
  [
    "an MCP server's deep message",
    TOO_DEEP,
    () => listed({ command: 'sh', args: ['-c', `echo '{"jsonrpc":"2.0","method":"a","params":'"$DEEP}"; cat`] }),
  ],
  ["a remote MCP server's endless line", TOO_LARGE, () => listed({ url: endlessServer(over(1e6)) })],
  [
    "a remote MCP server's event of endless lines",
    TOO_LARGE,
    () => listed({ type: 'sse', url: endlessServer(`data: ${over(1e5)}\r\n`) }),
  ],
  [
    "a remote MCP server's endless error, dressed as events",
    TOO_LARGE,
    () => listed({ url: endlessServer(`:${over(1e5)}\n\n`, 500) }),
  ],
  ["a remote MCP server's reply that unpacks to 2 GB", TOO_LARGE, () => listed({ url: packedServer() })],
  ["a reply's endless line", 'a line of its reply is over 16 MB', () => ({ endless: over(1e6) })],
  ['an endless reply', 'its reply is over 200 MB', () => ({ endless: `:${over(1e5)}\n\n` })],
]

const underCaps = (s: Scenario, line: string, env = {}) =>
  startProcess('prlimit', [...CAPS, 'bash', '-c', `exec "$0" ${line}`, ...s.command([], false)], {
    cwd: s.repo,
    env: { ...s.env, ANTHROPIC_MODEL: 'claude-sonnet-5-6', DEEP, ...env },
  }).done

function endlessServer(text: string, status = 200) {
  const bytes = Buffer.from(text)
  const body = () => new ReadableStream({ pull: (stream) => stream.enqueue(bytes) })
  return serve({ fetch: () => new Response(body(), { status, headers: { 'content-type': 'text/event-stream' } }) })
}

function packedServer() {
  const body = Buffer.concat(Array(200).fill(Bun.gzipSync(Buffer.alloc(1e7, ' '))))
  const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' }
  return serve({ fetch: () => new Response(body, { headers }) })
}

for (const [input, refusal, make] of CASES)
  capped(
    input,
    async () => {
      const { files, line = '-p go', calls, endless } = make()
      const s = await scenario({ files, script: [...(calls ? [{ calls }] : []), { text: 'ok', optional: true }] })
      const run = await underCaps(s, line, endless && { ANTHROPIC_BASE_URL: endlessServer(endless) })
      const said = [run.stdout, run.stderr, s.requests[1]?.results[0]?.text].join('\n')
      expect(run.signal).toBeNull()
      expect(said).toMatch(refusal)
      expect(said).not.toMatch(/call stack|ENOMEM|allocate memory/i)
    },
    120_000,
  )

capped('arguments that are nested to the limit survive in the log', async () => {
  const calls = [{ name: 'Glob', rawInput: `{"pattern":${lists(199)}}` }]
  const s = await scenario({ script: [{ calls }, { text: 'ok' }, { text: 'again' }] })
  await underCaps(s, '-p go')
  expect(await underCaps(s, '-p more --continue')).toMatchObject({ stdout: 'again\n', stderr: '' })
  expect(s.requests[2].text).toContain('pattern must be of type string')
})

capped('a ~/.claude.json that is a pipe is left out, and vouches for no folder', async () => {
  const files = { '.claude/settings.json': '{"permissions":{"allow":["Bash"]}}' }
  const s = await scenario({ files, script: [{ text: 'ok' }] })
  Bun.spawnSync(['mkfifo', s.path('../home/.claude.json')])
  const { stdout, stderr } = await underCaps(s, '-p go')
  expect(stdout).toBe('ok\n')
  expect(stderr).toContain('This folder is not trusted')
  expect(stderr).toContain('.claude.json: it is not a regular file')
})

capped('a header of 25,000 keys is read under the same caps', async () => {
  const { files } = skill(`description: x\n${numbered(25_000, (n) => `k${n}:`).join('\n')}`)
  const s = await scenario({ files, script: [{ text: 'ok' }] })
  expect(await underCaps(s, '-p /a')).toMatchObject({ signal: null, stdout: 'ok\n' })
  expect(s.requests[0].text).toContain('Text')
})
