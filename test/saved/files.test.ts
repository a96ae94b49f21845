// A set-up gives the same requests however an editor saved it, or else a message that names the cause.
import { expect, test } from 'bun:test'
import { dirname } from 'node:path'
import { agent } from '../agents/helpers'
import { mcp, stdio } from '../mcp/helpers'
import { call, scenario } from '../support/scenario'

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`

/** Each line has an effect that shows in a request. */
const SET_UP = {
  '.claude/settings.json': json({
    env: { GREETING: '안녕 from settings' },
    outputStyle: '간결',
    permissions: { allow: ['Bash(printenv *)', 'mcp__toy'], deny: ['Read(./비밀 폴더/**)'] },
  }),
  '.mcp.json': json({ mcpServers: { toy: stdio({ instructions: '서버 instructions' }) } }),
  'CLAUDE.md': '# 규칙\n\nUse tabs.\n<!-- not for the model -->\nSee @문서/코딩\\ 규칙.md\n',
  '문서/코딩 규칙.md': 'An imported line.\n',
  '.claude/rules/소스.md': '---\npaths:\n  - "소스/**"\n  - *.never\n---\nA rule for the source.\n',
  '.claude/output-styles/간결.md': '---\ndescription: Short\n---\nA styled line.\n',
  '.claude/skills/배포/SKILL.md':
    '---\ndescription: >\n  Ships the\n  project\nargument-hint: [where]\n---\nShip to $ARGUMENTS.\n',
  '.claude/commands/인사.md': '---\ndescription: Greets\n---\nGreet $ARGUMENTS.\n',
  '.claude/agents/검토.md': '---\nname: 검토\ndescription: Reviews\ntools:\n  - Read\n  - Glob\n---\nYou review.\n',
}
const WORK = { '소스/a.ts': 'code\n', '비밀 폴더/key.txt': 'hidden words\n' }

type Way = { text?(text: string): string | Uint8Array; name?(path: string): string; folder?: string }

const crlf = (text: string) => text.replaceAll('\n', '\r\n')
const utf16 = (text: string) => Buffer.from(`\uFEFF${crlf(text)}`, 'utf16le')
const decomposed = (text: string) => text.normalize('NFD')

const SAME: Record<string, Way> = {
  CRLF: { text: crlf },
  'a BOM': { text: (text) => `\uFEFF${text}` },
  'UTF-16, as PowerShell writes it': { text: utf16 },
  'big-endian UTF-16': { text: (text) => utf16(text).swap16() },
  'trailing spaces and tabs': { text: (text) => text.replaceAll('\n', ' \t \n') },
  'no last line feed': { text: (text) => text.trimEnd() },
  'blank lines around it': { text: (text) => `\n\n${text}\n\n` },
  "Korean file names in NFD, as a Mac's archive has them": { name: decomposed },
  'Korean text in NFD': { text: decomposed },
  'a folder with spaces and Korean in its path': { folder: `내 문서/${decomposed('새 프로젝트')} (1)` },
}

async function requestsWith({ text = (same) => same, name = (same) => same, folder = 'project' }: Way) {
  const place = (path: string) => `${folder}/${name(path)}`
  const s = await scenario({
    files: Object.fromEntries([
      ...Object.entries(SET_UP).map(([path, content]) => [place(path), text(content)]),
      ...Object.entries(WORK).map(([path, content]) => [place(path), content]),
    ]),
    script: [
      {
        calls: [
          ...Object.keys(WORK).map((path) => call('Read', { file_path: name(path) })),
          call('Bash', { command: 'printenv GREETING' }),
          call('Skill', { skill: '배포', args: 'staging' }),
          mcp('echo'),
          agent('[child]', { subagent_type: '검토' }),
        ],
      },
      { text: 'done' },
    ],
    threads: { '[child]': [{ text: 'reviewed', optional: true }] },
  })
  const { stderr } = await s.run(['-p', '/인사 everyone', '--trust'], {
    cwd: folder,
    env: { LATIGO_MCP_WAIT_MS: '25000' },
  })
  const comparable = (said: string) =>
    said
      .normalize()
      .replaceAll(s.path(folder).normalize(), 'PROJECT')
      .replaceAll(dirname(s.repo), '')
      .replace(/projects\/[^/]+|\ba[\da-f]{11}\b|Today is \S+|\b[\d.]+ m?s\b/g, '')
      .replace(/[ \t]+$/gm, '')
  return {
    stderr: comparable(stderr),
    requests: s.requests.map(({ system, text, body }) =>
      comparable([system, JSON.stringify(body.tools), text].join('\n')),
    ),
    childTools: s.of('[child]')[0]?.toolNames,
  }
}

let once: ReturnType<typeof requestsWith> | undefined
const clean = () => (once ??= requestsWith({}))

test('every part of the clean set-up reaches the model', async () => {
  const { requests, childTools } = await clean()
  const parts = `Use tabs|An imported line|A rule for the source|A styled line|Ships the project|Ship to staging|Greet everyone|You review|안녕 from settings|서버 instructions|echo got`
  for (const part of parts.split('|')) expect(requests.join()).toContain(part)
  expect(requests.join()).not.toMatch(/hidden words|not for the model/)
  expect(childTools).toEqual(['Glob', 'Read'])
})

test.each(Object.entries(SAME))('%s changes nothing', async (_, way) => {
  expect(await requestsWith(way)).toEqual(await clean())
})

const unmarked = (text: string) => Buffer.from(text, 'utf16le')
/** 한글 in CP949, which Notepad on Korean Windows calls ANSI. */
const legacy = (text: string) => Buffer.from(text.replace(/[가-힣]+/g, '\xc7\xd1\xb1\xdb'), 'latin1')
const curled = (text: string) => text.replace(/"([^"]*)"/g, '“$1”')

const EXPLAINED = Object.keys(SET_UP).flatMap((path) => [
  [path, 'UTF-16 without its mark', unmarked, /not text\. Save it as UTF-8/] as const,
  ...(path.endsWith('.json') ? [[path, 'curly quotes', curled, /not valid JSON.* line 2/] as const] : []),
  ...(/json|CLAUDE|agents/.test(path) ? [[path, 'CP949', legacy, /not valid UTF-8/] as const] : []),
])

test.each(EXPLAINED)('%s in %s is named, with the cause', async (path, _, save, cause) => {
  const files = { ...SET_UP, [path]: save(SET_UP[path as keyof typeof SET_UP]) }
  const s = await scenario({ files, script: [{ text: 'ok', optional: true }] })
  const { stderr } = await s.run(['-p', 'go', '--trust'])
  expect(stderr.split('\n').filter((line) => line.includes(path))).toContainEqual(expect.stringMatching(cause))
})
