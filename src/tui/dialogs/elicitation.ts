/** What an MCP server asks: a form, one field at a time, or a visit to a web page. */
import { type JsonObject, objectOf } from '../../core/content'
import type { Elicitation, Elicited } from '../../core/mcp'
import type { Answer, Question } from '../../core/permission'
import { isBlank } from '../../core/text'
import { openInBrowser } from '../../host/browser'
import type { App } from '../commands/app'
import type { Menu, Option } from '../display'
import { remark } from '../remark'
import { wrapText } from '../text/layout'
import { BLANK, type Drawing } from '../text/line'

/** The client library has checked this shape. */
interface Choices {
  enum?: string[]
  enumNames?: string[]
  oneOf?: { const: string; title: string }[]
  anyOf?: { const: string; title: string }[]
}

interface Property extends Choices, Partial<Record<`${'min' | 'max'}${'imum' | 'Length' | 'Items'}`, number>> {
  type: string
  title?: string
  description?: string
  format?: string
  default?: unknown
  items?: Choices
}

const FORMATS: Record<string, [RegExp, string]> = {
  email: [/^[^\s@]+@[^\s@]+$/, 'name@example.com'],
  uri: [/^[a-z][\w+.-]*:\S+$/i, 'https://example.com'],
  date: [/^\d{4}-\d\d-\d\d$/, '2030-01-31'],
  'date-time': [/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/, '2030-01-31T09:00:00Z'],
}

const paragraphs =
  (...texts: string[]): Drawing =>
  (width) =>
    texts.flatMap((text) => text.split('\n')).flatMap((line) => wrapText(line, width))

const outside = (size: number, least = -Infinity, most = Infinity) =>
  size < least ? `at least ${least}` : size > most ? `at most ${most}` : undefined

function problemIn(text: string, { type, format = '', ...limits }: Property): string | undefined {
  if (isBlank(text)) return undefined
  if (type === 'string') {
    const [shape, example] = FORMATS[format] ?? []
    const bound = outside([...text].length, limits.minLength, limits.maxLength)
    return shape && !shape.test(text) ? `Write it like ${example}.` : bound && `Use ${bound} characters.`
  }
  const isWhole = type === 'integer'
  if (!(isWhole ? Number.isInteger : Number.isFinite)(Number(text))) return `Type a ${isWhole ? 'whole ' : ''}number.`
  const bound = outside(Number(text), limits.minimum, limits.maximum)
  return bound && `It must be ${bound}.`
}

function choicesOf(property: Property): Option<unknown>[] | undefined {
  if (property.type === 'boolean') return [true, false].map((value) => ({ label: value ? 'Yes' : 'No', value }))
  const { enum: values, enumNames, oneOf, anyOf } = property.items ?? property
  const titled = (oneOf ?? anyOf)?.map(({ const: value, title }) => ({ label: title, value }))
  return titled ?? values?.map((value, at) => ({ label: enumNames?.[at] ?? value, value }))
}

type Choose = App['display']['choose']

/** Undefined if the user closed the dialog. A field that is left out has no `value`. */
async function askField(name: string, property: Property, isRequired: boolean, earlier: unknown, choose: Choose) {
  const { type, title = name, description = '', minItems, maxItems } = property
  const [choices, start] = [choicesOf(property), earlier ?? property.default]
  const field = { text: String(start ?? ''), isRequired, check: (text: string) => problemIn(text, property) }
  const skip = { label: type === 'array' ? 'None' : 'Leave it out', value: undefined }
  for (let complaint = ''; ; ) {
    const picked = await choose<unknown>({
      title: isRequired ? title : `${title} (optional)`,
      body: paragraphs(...[description, complaint].filter(Boolean)),
      options: choices
        ? [...choices, ...(isRequired && type !== 'array' ? [] : [skip])]
        : [{ label: 'Answer', value: undefined, field }],
      selected: Math.max(choices?.findIndex(({ value }) => value === start) ?? 0, 0),
      isMultiple: type === 'array',
    })
    if (!picked) return undefined
    if (!choices)
      return { value: isBlank(picked.text) ? undefined : type === 'string' ? picked.text : Number(picked.text) }
    if (type !== 'array') return { value: picked.value }
    const value = picked.values.filter((each) => each !== undefined)
    if (value.length === 0 && !isRequired && !property.default) return { value: undefined }
    const bound = outside(value.length, minItems, maxItems)
    if (!bound) return { value }
    complaint = `Pick ${bound}.`
  }
}

async function fillIn(server: string, schema: JsonObject, choose: Choose): Promise<Elicited | undefined> {
  const properties = Object.entries(objectOf(schema.properties)) as [string, Property][]
  const first = await choose({
    title:
      properties.length > 0
        ? `Answer ${server}? Never give it a password or a key here.`
        : `Agree to what ${server} asks?`,
    options: [
      { label: 'Yes', value: true },
      { label: 'No', value: false },
    ],
    summons: `${server} has a question.`,
  })
  if (!first?.value) return first && { action: 'decline' }
  const answers = new Map<string, unknown>()
  while (properties.length > 0) {
    for (const [name, property] of properties) {
      const given = await askField(name, property, [schema.required].flat().includes(name), answers.get(name), choose)
      if (!given) return undefined
      // As the library will, so that what is shown is what is sent.
      answers.set(name, given.value ?? property.default)
    }
    const shown = properties.map(([name, { title = name }]) => `${title}: ${answers.get(name) ?? '(left out)'}`)
    const verdict = await choose({
      title: `Send this to ${server}?`,
      body: paragraphs(...shown),
      options: ['Send it', 'Change it', 'Decline'].map((label) => ({ label, value: label })),
    })
    if (!verdict || verdict.value === 'Decline') return verdict && { action: 'decline' }
    if (verdict.value === 'Send it') break
  }
  return { action: 'accept', content: Object.fromEntries([...answers].filter(([, value]) => value !== undefined)) }
}

async function visit(
  server: string,
  url: string,
  choose: Choose,
  { session, feed }: App,
): Promise<Elicited | undefined> {
  // As parsed, so that a look-alike host shows in its ASCII form.
  const { href = url, host = '' } = URL.parse(url) ?? {}
  feed.print(paragraphs(href))
  const picked = await choose({
    title: `${server} wants you to visit ${host || 'that address'}. Open it?`,
    options: [
      { label: 'Yes, open it in my browser', value: 'open' },
      { label: 'I will open it myself', value: 'own' },
      { label: 'No', value: 'no' },
    ],
    summons: `${server} has a page for you.`,
  })
  if (picked?.value === 'open' && !openInBrowser(href, session.childEnv()))
    feed.print(remark('Latigo could not start a browser for it. Open the address above yourself.', 'warning'))
  return picked && { action: picked.value === 'no' ? 'decline' : 'accept' }
}

export async function answerServer({ input }: Question, signal: AbortSignal, app: App): Promise<Answer | undefined> {
  const asked = input as Elicitation
  const { mcp_server_name: server, message } = asked
  const choose = <Value>(menu: Menu<Value>) => app.display.choose({ ...menu, onCancel: 'stop' }, signal)
  app.feed.print((width) => [BLANK, ...paragraphs(`MCP server ${server} asks: ${message}`)(width)])
  const elicited = await (asked.mode === 'url'
    ? visit(server, asked.url, choose, app)
    : fillIn(server, asked.requested_schema, choose))
  return elicited && { verdict: 'allow', input: elicited }
}
