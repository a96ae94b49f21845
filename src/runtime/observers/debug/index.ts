/** `--debug`: a line for each thing that a session does. */
import { version } from '../../../../package.json'
import { wholeNumber } from '../../../core/env'
import type { Event } from '../../../core/event'
import { visible } from '../../../core/inert'
import type { SessionOptions } from '../../options'
import type { Session } from '../../session'
import type { DebugChoice, Observed, Observer } from '../ports'
import { redactor } from '../redact'
import { openDebugFile } from './file'
import { CATEGORIES, type Category, type Line, narrator } from './lines'

const LONGEST_LINE = 4000
const USUAL_CAP = 20_000_000

/** An unknown name is only reported, since scripts carry the names of Claude Code's categories. */
function chosen(filter: string, warn: (message: string) => void): Category[] {
  const names: string[] = filter.toLowerCase().match(/[^\s,]+/g) ?? []
  const unknown = names.filter((name) => !CATEGORIES.some((each) => name === each || name === `!${each}`))
  if (unknown.length > 0)
    warn(`--debug has no category ${unknown.join(', ')}. It has ${CATEGORIES.join(', ')}. A prompt goes ahead of it.`)
  const named = CATEGORIES.filter((each) => names.includes(each))
  return (named.length > 0 ? named : CATEGORIES).filter((each) => !names.includes(`!${each}`))
}

const factsOf = (session: Session, isTrusted: boolean | undefined): string[] => [
  `session ${session.id}, logged in ${session.logPath}`,
  `folder ${session.cwd} (${isTrusted ? 'trusted' : 'not trusted'}), mode ${session.mode()}`,
  `model ${session.models.map(({ id }) => id).join(', then ')}, key from ${session.keySource ?? 'no variable'}`,
  `plugins: ${session.plugins.map(({ name }) => name).join(', ') || 'none'}`,
]

export function openDebugLog(
  options: SessionOptions,
  choice: DebugChoice,
  warn: (message: string) => void,
): Observer & { learn(observed: Observed): void } {
  const categories = chosen(choice.filter ?? '', warn)
  const file = openDebugFile(choice.file, options, wholeNumber(options.env, 'LATIGO_DEBUG_MAX_BYTES') ?? USUAL_CAP)
  warn(`The debug log is ${file.path}`)
  const narrators = new Map<string | undefined, ReturnType<typeof narrator>>()
  const servers = new Map<string, string>()
  let redact = redactor(options.env)
  let observed: Observed | undefined
  let session: Session | undefined
  let hasBegun = false

  function write([category, text]: Line, child?: string): void {
    if (!hasBegun) {
      hasBegun = true
      write(['start', `Latigo ${version} on ${process.platform} ${process.arch}, process ${process.pid}`])
    }
    if (!categories.includes(category)) return
    const who = [observed?.place.id.slice(0, 8) ?? '-', ...(child ? [child] : [])].join('/')
    file.write(`${new Date().toISOString()} ${who} [${category}] ${visible(redact.text(text, LONGEST_LINE))}`)
  }

  /** No event tells of a server's state, so it is looked at whenever there is something else to say. */
  function noteServers(): void {
    for (const { name, status } of session?.mcpServers() ?? []) {
      if (servers.get(name) !== status) write(['mcp', `server ${name}: ${status}`])
      servers.set(name, status)
    }
  }

  function hear(heard: Event): void {
    const [event, child] = heard.kind === 'agent_event' ? [heard.event, heard.agent.id] : [heard, undefined]
    if (event.kind === 'agent_end') narrators.delete(event.report.agent.id)
    const narrate = narrators.get(child) ?? narrator(redact)
    narrators.set(child, narrate)
    const lines = narrate(event)
    if (lines.length > 0) noteServers()
    for (const line of lines) write(line, child)
  }

  return {
    name: 'The debug log',
    hear,
    learn(known) {
      observed = known
      redact = redactor(known.env, known.mask)
    },
    opened(opened) {
      session = opened
      for (const fact of factsOf(opened, observed?.store.isTrusted())) write(['start', fact])
      noteServers()
    },
    close: file.close,
  }
}
