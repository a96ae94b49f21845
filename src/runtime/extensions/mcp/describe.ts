/** Servers in words, for `/mcp` and `latigo mcp` alike. */
import { UserError } from '../../../core/errors'
import { oneLine } from '../../../core/text'
import { named } from '../../../extensions/mcp/names'
import { type Member, notesOf, type Roster, summaryOf } from './roster'

const LOG_LINES = 20

export function memberNamed({ members }: Roster, name: string): Member {
  const found = members.find((each) => each.name === name)
  if (found) return found
  const known = members.map((each) => each.name).join(', ')
  throw new UserError(
    `There is no MCP server named "${name}". ${known ? `These are declared: ${known}.` : 'latigo mcp add adds one.'}`,
  )
}

export function overview({ members, unreadable }: Roster): string[] {
  const lines = [
    ...unreadable.map(({ problem }) => problem),
    ...members.flatMap((member) => [
      `${member.name} (${member.scope}): ${summaryOf(member)}`,
      ...[member.target, ...notesOf(member)].filter(Boolean).map((line) => `  ${line}`),
    ]),
  ]
  return lines.length > 0 ? lines : ['No MCP server is declared. latigo mcp add adds one.']
}

/** Variables and headers are only named, since their values are often keys. */
export function details(member: Member): string[] {
  const { name, scope, file, target, config, server } = member
  const { address } = config ?? {}
  const { protocol, tools = [], prompts = [] } = server?.state() ?? {}
  const field = (label: string, value = '') => (value ? [`  ${label}: ${value}`] : [])
  const part = (title: string, lines: string[]) =>
    lines.length > 0 ? [`  ${title}:`, ...lines.map((line) => `    ${line}`)] : []
  const described = (lead: string, items: readonly { name: string; description?: string | undefined }[]) =>
    named(name, items).map(([full, { description }]) => `${lead}${full}  ${oneLine(description ?? '', 8000)}`.trimEnd())
  const log = server?.log().trim()
  return [
    `${name}: ${summaryOf(member)}`,
    ...field('Declared', `${file} (${scope})`),
    ...field(address?.type ?? 'Runs', target),
    ...(address?.type === 'stdio'
      ? field('Variables', Object.keys(address.env).join(', '))
      : field('Headers', Object.keys(address && 'headers' in address ? address.headers : {}).join(', '))),
    ...field('Protocol', protocol),
    ...part('Not understood', notesOf(member)),
    ...part('Tools', described('', tools)),
    ...part('Prompts', described('/', prompts)),
    ...part(
      'The end of its log',
      log
        ? log
            .split('\n')
            .slice(-LOG_LINES)
            .map((line) => oneLine(line, 300))
        : [],
    ),
  ]
}
