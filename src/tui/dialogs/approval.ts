import type { Answer, Grant, Question } from '../../core/permission'
import { count, listOf, oneLine, splitList } from '../../core/text'
import { diffsIn } from '../../core/view'
import { commandOf, fieldsOf, serverSubject, viewLines } from '../chat/calls'
import { scriptDrawing } from '../chat/script'
import type { App } from '../commands/app'
import type { Option } from '../display'
import { wrap, wrapText } from '../text/layout'
import { type Drawing, span } from '../text/line'

/** A command of more lines may have scrolled out of sight. */
const LINES_AT_A_GLANCE = 8
const SUBJECTS_NAMED = 6

type Choice = 'once' | 'always' | 'edits' | 'no'

/** Whatever of the input its heading does not show. */
function unseenFields({ tool, input }: Question): string[] {
  const { command, description, file_path, ...others } = input
  const [subject, all] = [serverSubject({ name: tool, input }), fieldsOf(input)]
  if (subject === undefined) return fieldsOf(others)
  return subject === all.join(', ') ? [] : all
}

function detailOf(question: Question, { viewing }: App): Drawing {
  const { tool, view } = question
  const fields = unseenFields(question)
  if (view?.type === 'script') return scriptDrawing(view)
  if (view && view.type !== 'shell') return (width) => viewLines(view, width, viewing)
  return (width) =>
    fields.flatMap((field) => wrapText(field, width, [tool === 'Bash' ? 'warning' : 'dim'], [span('  ')]))
}

function titleOf(question: Question, { viewing }: App): string {
  const { tool, input, view } = question
  const lines = commandOf({ name: tool, input })?.trimEnd().split('\n').length
  if (lines)
    return lines > LINES_AT_A_GLANCE ? `Run the command above, all ${count(lines, 'line')}?` : 'Run this command?'
  if (view?.type === 'script')
    return `Run the workflow above, ${count(view.script.trimEnd().split('\n').length, 'line')}?`
  if (view?.type === 'patch') return `Apply this patch to ${count(view.files.length, 'file')}?`
  return view?.type === 'diff' ? `Make this change to ${viewing.shorten(view.path)}?` : `Allow this ${tool} call?`
}

/** Each reason once, with the parts of the call that it is about. */
function reasonsOf({ reason, findings, input, view }: Question, { viewing: { shorten } }: App): Drawing {
  const whole = view?.type === 'diff' ? `write ${view.path}` : input.command
  const groups = findings.length > 0 ? [...Map.groupBy(findings, (each) => each.reason)] : [[reason, []] as const]
  return (width) =>
    groups.flatMap(([why, own]) => {
      const subjects = [...new Set(own.map(({ subject }) => subject))].filter((subject) => subject !== whole)
      const named = listOf(
        subjects.map((subject) => oneLine(shorten(subject), 80)),
        SUBJECTS_NAMED,
      )
      return wrap([span(`Asked because ${shorten(why)}${named ? ': ' : '.'}`, 'dim'), span(named)], width)
    })
}

const rulesIn = (text: string) => splitList(text, /,/)

function objectionTo(text: string, { session }: App): string | undefined {
  const rules = rulesIn(text)
  if (rules.length === 0) return 'That names no rule.'
  if (rules.some((rule) => /\)\s+[A-Z]\w+\(/.test(rule))) return 'Separate rules with commas.'
  return rules.map(session.objectionToAllowing).find(Boolean)
}

export async function approve(question: Question, signal: AbortSignal, app: App): Promise<Answer | undefined> {
  const { callId, tool, view } = question
  // In the project's settings and in the session, one slash starts from the project.
  const suggestions = question.suggestions.map((rule) => rule.replace(`(/${app.options.cwd}/`, '(/'))
  const offered = suggestions.join(', ')
  const check = (text: string) => (text === offered ? undefined : objectionTo(text, app))
  const rule = { text: offered, placeholder: 'a rule', isRequired: true, check }
  const mayAllow = suggestions.length > 0 && !app.session.settings().get('allowManagedPermissionRulesOnly')
  const mayAcceptEdits = diffsIn(view).length > 0 && suggestions.length > 0 && app.session.mode() === 'default'
  const options: (Option<Choice> | false)[] = [
    { label: 'Yes', value: 'once' },
    mayAcceptEdits && { label: 'Yes, and accept edits in this session', value: 'edits' },
    mayAllow && { label: 'Yes, and always allow', value: 'always', field: rule },
    { label: 'No', value: 'no', field: { placeholder: 'type what to do instead' } },
  ]
  app.feed.present(callId, detailOf(question, app))
  const picked = await app.display.choose<Choice>(
    {
      title: titleOf(question, app),
      body: reasonsOf(question, app),
      options: options.filter((option) => !!option),
      toggle: mayAllow
        ? { label: 'Save it for this project, not only this session', isOn: true, only: 'always' }
        : undefined,
      summons: `${tool} needs your approval.`,
      onCancel: 'stop',
    },
    signal,
  )
  if (!picked || picked.value === 'no') return picked?.text ? { verdict: 'deny', message: picked.text } : undefined
  const rules = picked.text === offered ? suggestions : rulesIn(picked.text)
  const grants: Partial<Record<Choice, Grant[]>> = {
    always: [{ kind: 'rules', behavior: 'allow', rules, scope: picked.isOn ? 'local' : 'session' }],
    edits: [{ kind: 'mode', mode: 'acceptEdits' }],
  }
  return { verdict: 'allow', grants: grants[picked.value] ?? [] }
}
