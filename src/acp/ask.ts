/** Approvals, plans and questions, put to the editor. Anything but a clear yes is a no. */
import type { ElicitationSchema, PermissionOption } from '@agentclientprotocol/sdk'
import { agentTitle } from '../core/agent-text'
import { objectOf } from '../core/content'
import { messageOf } from '../core/errors'
import { escaped } from '../core/inert'
import { ELICITATION, type Elicitation } from '../core/mcp'
import type { Answer, Ask, Grant, Question } from '../core/permission'
import { diffsIn } from '../core/view'
import type { Session } from '../runtime'
import type { Calls } from './calls'
import { type Editor, Unanswered } from './editor'

type Choice = PermissionOption & { answer: Answer }

interface Scene {
  editor: Editor
  calls: Calls
  session: Session
  question: Question
  signal: AbortSignal
}

/** The tool has checked this shape. */
interface Asked {
  question: string
  multiSelect?: boolean
  options: { label: string; description?: string }[]
}

const CANCELLED: Answer = { verdict: 'deny', message: 'the question was cancelled', interrupt: true }
const ACCEPT_EDITS: Grant = { kind: 'mode', mode: 'acceptEdits' }

const no = (name: string): Choice => ({ optionId: 'reject', name, kind: 'reject_once', answer: { verdict: 'deny' } })

const yes = (optionId: string, name: string, ...grants: Grant[]): Choice => ({
  optionId,
  name: escaped(name),
  kind: grants.length > 0 ? 'allow_always' : 'allow_once',
  answer: { verdict: 'allow', grants },
})

const signed = ({ agent }: Question, words: string) => (agent ? `${agentTitle(agent)} asks. ${words}` : words)

async function choose({ editor, calls, question, signal }: Scene, words: string, choices: Choice[]): Promise<Answer> {
  const params = {
    toolCall: calls.asked(question, escaped(signed(question, words))),
    options: choices.map(({ answer: _, ...option }) => option),
  }
  const { outcome } = await editor.request('session/request_permission', params, signal, editor.answerMs)
  if (outcome.outcome === 'cancelled') return CANCELLED
  const chosen = outcome.outcome === 'selected' && choices.find(({ optionId }) => optionId === outcome.optionId)
  return chosen ? chosen.answer : { verdict: 'deny', message: 'the editor chose no option that was offered' }
}

function approve(scene: Scene): Promise<Answer> {
  const { session, question } = scene
  // In the project's settings and in the session, one slash starts from the project.
  const rules = question.suggestions.map((rule) => rule.replace(`(/${session.cwd}/`, '(/'))
  const mayAllow = rules.length > 0 && !session.settings().get('allowManagedPermissionRulesOnly')
  const mayAcceptEdits = diffsIn(question.view).length > 0 && rules.length > 0 && session.mode() === 'default'
  const always = (scope: 'session' | 'local', where: string) =>
    yes(scope, `Always allow ${rules.join(', ')} in this ${where}`, { kind: 'rules', behavior: 'allow', rules, scope })
  return choose(scene, `Asked because ${question.reason}.`, [
    yes('allow', 'Allow'),
    ...(mayAllow ? [always('session', 'session'), always('local', 'project')] : []),
    ...(mayAcceptEdits ? [yes('acceptEdits', 'Allow, and accept edits in this session', ACCEPT_EDITS)] : []),
    no('Reject'),
  ])
}

const approvePlan = (scene: Scene) =>
  choose(scene, String(scene.question.input.plan), [
    yes('allow', 'Go ahead'),
    yes('acceptEdits', 'Go ahead, and accept edits', ACCEPT_EDITS),
    no('Keep planning'),
  ])

/** For an editor without forms: each question is a request whose options are its answers. */
async function askOneByOne(scene: Scene, questions: Asked[]): Promise<Answer> {
  const answers: [string, unknown][] = []
  for (const { question, options } of questions) {
    const described = options.map(({ label, description }) => `- ${label}${description ? `: ${description}` : ''}`)
    const answer = await choose(scene, `${question}\n\n${described.join('\n')}`, [
      ...options.map(
        ({ label }, at): Choice => ({ ...yes(`${at}`, label), answer: { verdict: 'allow', input: { label } } }),
      ),
      no('None of these'),
    ])
    if (answer.verdict !== 'allow') return answer
    answers.push([question, answer.input?.label])
  }
  return { verdict: 'allow', input: { answers: Object.fromEntries(answers) } }
}

async function askInForm({ editor, question, signal }: Scene, questions: Asked[]): Promise<Answer> {
  const properties: NonNullable<ElicitationSchema['properties']> = {}
  for (const [at, { question: title, multiSelect, options }] of questions.entries()) {
    const values = options.map(({ label, description = null }) => ({ const: label, title: label, description }))
    properties[`answer${at}`] = multiSelect
      ? { type: 'array', title, items: { anyOf: values } }
      : { type: 'string', title, oneOf: values }
    properties[`other${at}`] = { type: 'string', title: 'Or your own answer' }
  }
  const message = signed(question, questions.map((each) => each.question).join('\n'))
  const form = { mode: 'form' as const, message, requestedSchema: { type: 'object' as const, properties } }
  const reply = await editor.request('elicitation/create', form, signal, editor.answerMs)
  if (reply.action !== 'accept') return reply.action === 'cancel' ? CANCELLED : { verdict: 'deny' }
  const given = objectOf(reply.content)
  const answers = questions.map((each, at) => [
    each.question,
    [given[`answer${at}`], given[`other${at}`]].flat().filter(Boolean),
  ])
  return { verdict: 'allow', input: { answers: Object.fromEntries(answers) } }
}

/** An MCP server's own question. */
async function relay({ editor, question, signal }: Scene): Promise<Answer> {
  const asked = question.input as Elicitation
  const message = `The MCP server ${asked.mcp_server_name} asks: ${asked.message}`
  if (!editor.can.elicitation?.[asked.mode]) return { verdict: 'deny' }
  const params =
    asked.mode === 'form'
      ? { mode: asked.mode, message, requestedSchema: asked.requested_schema }
      : { mode: asked.mode, message, url: asked.url, elicitationId: asked.elicitation_id ?? question.callId }
  return { verdict: 'allow', input: await editor.request('elicitation/create', params, signal, editor.answerMs) }
}

function put(scene: Scene): Promise<Answer> {
  const { tool, input } = scene.question
  if (tool === ELICITATION) return relay(scene)
  if (tool === 'ExitPlanMode') return approvePlan(scene)
  if (tool !== 'AskUserQuestion') return approve(scene)
  return (scene.editor.can.elicitation?.form ? askInForm : askOneByOne)(scene, input.questions as Asked[])
}

export const asker =
  (editor: Editor, calls: Calls, opened: Promise<Session>): Ask =>
  async (question, signal) => {
    try {
      return await put({ editor, calls, session: await opened, question, signal })
    } catch (error) {
      if (signal.aborted) return { verdict: 'deny', message: 'the turn was interrupted first' }
      // Nobody is there, so the next question would wait as long.
      if (error instanceof Unanswered) return { verdict: 'deny', message: error.message, interrupt: true }
      return { verdict: 'deny', message: `the editor failed to answer (${messageOf(error)})` }
    }
  }
