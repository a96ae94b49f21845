/** Output styles. The chosen one is a notice and no part of the system prompt, so a change keeps the cached prefix. */
import { look, watched } from '../../../config/watch'
import { tokensOf } from '../../../context/tokens'
import type { InstantCommand } from '../../../core/command'
import { type Notice, standing } from '../../../core/entry'
import { UserError } from '../../../core/errors'
import { withoutRepeats } from '../../../core/event'
import type { ExtensionInfo } from '../../../core/extension'
import type { Style } from '../../../extensions/styles/built-in'
import { mayShow } from '../../../permissions/decide'
import type { Extension, Host, Site } from '../ports'
import { findStyles, type Styles, styleNamed } from './find'

const TOPIC = 'output-style'

function noticeOf(style: Style | undefined): Notice {
  if (!style?.text) return standing(TOPIC, 'the default output style', 'The earlier output style no longer applies.')
  const reach = style.keepsCodingInstructions
    ? 'Where it differs from your usual way of working and reporting, it wins.'
    : 'It replaces your usual method and way of reporting, which are for coding. The rules on tools and care still hold.'
  const [name] = style.names
  const lead = `The user chose the output style ${name}, in place of any earlier one. Keep to it in every reply. ${reach}`
  return standing(TOPIC, `the output style ${name}`, `${lead}\n\n${style.text}`)
}

const settingOf = ({ options, store }: Site) =>
  store.current.all('outputStyle').findLast(({ source }) => !options.bare || source.layer === 'flag')

function whyMissing(name: string, { styles, broken }: Styles): string {
  const cause = broken.find((each) => each.name.toLowerCase() === name.toLowerCase())
  return cause
    ? `${cause.source} was not loaded: ${cause.detail}`
    : `there is no output style "${name}". They are: ${styles.map(({ names }) => names[0]).join(', ')}`
}

function rowsOf(site: Site, found: Styles): ExtensionInfo[] {
  const setting = settingOf(site)
  const chosen = setting && styleNamed(found.styles, setting.value)
  const rows = found.styles
    .filter((style) => style.file || (style === chosen && style.text))
    .map(
      (style): ExtensionInfo => ({
        kind: 'output style',
        name: style.names[0],
        source: style.file?.path ?? 'built in',
        status: style.file?.problems.length ? 'warn' : 'ok',
        detail: [style === chosen ? 'in use' : 'not in use', ...(style.file?.problems ?? [])].join('; '),
        tokens: style === chosen ? tokensOf(noticeOf(style)) : 0,
      }),
    )
  if (setting && !chosen) {
    const { value: name, source } = setting
    rows.push({ kind: 'output style', name, source: source.file, status: 'fail', detail: whyMissing(name, found) })
  }
  return [...rows, ...found.broken]
}

export async function openStyles(session: Host): Promise<Extension> {
  const host = { ...session, warn: withoutRepeats(session.warn) }
  const { gate, log } = host
  // Nothing is looked at until a style is chosen, or asked about.
  const onDisk = watched((look) => findStyles(host, look, (path) => mayShow(gate.policy(), path)))
  const found = () => onDisk('files')

  function chosen(): Style | undefined {
    const setting = settingOf(host)
    const style = setting && styleNamed(found().styles, setting.value)
    if (setting && !style)
      host.warn(
        `${setting.source.file} sets outputStyle, but ${whyMissing(setting.value, found())}. The default applies.`,
      )
    return style
  }
  const chosenName = () => chosen()?.names[0] ?? 'default'

  async function choose(name: string): Promise<string> {
    const style = styleNamed(found().styles, name)
    if (!style) throw new UserError(`The style was not changed: ${whyMissing(name, found())}.`)
    const { save } = await import('../../slash/saving')
    const saved = await save(host, { key: 'outputStyle', text: style.names[0], scope: 'local' })
    return [`The output style is ${chosenName()}.`, ...saved].join('\n')
  }

  const command: InstantCommand = {
    names: ['output-style'],
    summary: 'choose how the agent works and talks with you',
    argument: '[style]',
    needsUser: true,
    offer: (argument) =>
      argument
        ? undefined
        : {
            title: 'Output style',
            about: 'For this project.',
            options: found().styles.map(({ names: [name], description }) => ({
              label: name,
              detail: description,
              argument: name,
              isCurrent: name === chosenName(),
            })),
          },
    answer: (name) =>
      name
        ? choose(name)
        : [
            `The output style is ${chosenName()}.`,
            ...found().styles.map(({ names, description }) => `${names[0]}: ${description}`),
          ].join('\n'),
  }

  return {
    notices() {
      const style = chosen()
      return style?.text || log.conversation.notices.has(TOPIC) ? [noticeOf(style)] : []
    },
    commands: () => [command],
    report: () => rowsOf(host, found()),
  }
}

export async function inspectStyles(site: Site): Promise<ExtensionInfo[]> {
  return rowsOf(
    site,
    findStyles(site, look, () => true),
  )
}
