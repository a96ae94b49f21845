/**
 * The GBNF grammar that holds from the opening tag of a call to the end of the reply. node-llama-cpp's own would make
 * every optional argument required, and knows only JSON.
 */
import { isObject, type JsonObject, objectOf } from '../../../core/content'
import type { ToolSpec } from '../../../core/tool'

/** How a model writes a call's name and arguments: as JSON, or as tags around raw values, as Qwen has since 3.5. */
export type Syntax = 'json' | 'tags'

export const [OPEN_CALL, CLOSE_CALL, CLOSE_VALUE] = ['<tool_call>', '</tool_call>', '</parameter>']
const MOST_CALLS = 8

const literal = (text: string) => JSON.stringify(text)
const either = (choices: string[]) => `(${choices.join(' | ')})`

/** Blanks and digits are bounded, so that a lost model cannot go on with them for ever. */
const JSON_RULES = String.raw`
ws ::= [ \n]{0,12}
string ::= "\"" ([^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,14})
number ::= integer ("." [0-9]{1,15})?
boolean ::= "true" | "false"
null ::= "null"
array ::= "[" ws (value ("," ws value)* ws)? "]"
object ::= "{" ws (string ":" ws value ("," ws string ":" ws value)* ws)? "}"
value ::= string | number | boolean | null | array | object`

/** `raw0` is any text up to and including the first closing tag. Rule n has seen n characters of that tag. */
const RAW_RULES = [...CLOSE_VALUE].map((next, seen) => {
  const onward = seen + 1 < CLOSE_VALUE.length ? ` raw${seen + 1}` : ''
  return `raw${seen} ::= "${next}"${onward} | ${seen > 0 ? `"<" raw1 | [^<${next}]` : '[^<]'} raw0`
})

export const propertiesOf = (schema: JsonObject): [string, JsonObject][] =>
  Object.entries(objectOf(schema.properties)).map(([name, each]) => [name, objectOf(each)])

/** Whether the `tags` syntax writes it without quotes. */
export const isRaw = (schema: JsonObject): boolean => schema.type === 'string'

/** The required ones in order, then the others in any order. */
function members(schema: JsonObject, member: (name: string, schema: JsonObject) => string, between: string): string {
  const isRequired = (name: string) => Array.isArray(schema.required) && schema.required.includes(name)
  const rulesFor = (wanted: boolean) =>
    propertiesOf(schema).flatMap(([name, each]) => (isRequired(name) === wanted ? member(name, each) : []))
  const [required, optional] = [rulesFor(true), rulesFor(false)]
  const more = (most: number) => (most > 0 ? `(${between} ${either(optional)}){0,${most}}` : '')
  if (required.length > 0) return `${required.join(` ${between} `)} ${more(optional.length)}`
  return optional.length > 0 ? `(${either(optional)} ${more(optional.length - 1)})?` : ''
}

/** What this leaves open, such as a range or a `$ref`, the tool's own validation judges. */
function jsonValue(schema: JsonObject): string {
  const allowed = 'const' in schema ? [schema.const] : schema.enum
  if (Array.isArray(allowed) && allowed.length > 0) return either(allowed.map((each) => literal(JSON.stringify(each))))
  const choices = schema.anyOf ?? schema.oneOf
  if (Array.isArray(choices) && choices.length > 0) return either(choices.map((each) => jsonValue(objectOf(each))))
  if (schema.type === 'array' && isObject(schema.items)) {
    const item = jsonValue(schema.items)
    return `("[" ws (${item} ("," ws ${item})* ws)? "]")`
  }
  if (propertiesOf(schema).length > 0) {
    const member = (name: string, each: JsonObject) => `${literal(`${JSON.stringify(name)}:`)} ws ${jsonValue(each)}`
    return `("{" ws ${members(schema, member, '"," ws')} ws "}")`
  }
  return /^(string|integer|number|boolean|null|array|object)$/.test(String(schema.type)) ? String(schema.type) : 'value'
}

function taggedValue(schema: JsonObject): string {
  const close = literal(`\n${CLOSE_VALUE}`)
  // These models were trained on Python's spelling.
  if (schema.type === 'boolean') return `(boolean | "True" | "False") ${close}`
  if (!isRaw(schema)) return `${jsonValue(schema)} ${close}`
  return Array.isArray(schema.enum) ? `${either(schema.enum.map((each) => literal(String(each))))} ${close}` : 'raw0'
}

const CALLS: Record<Syntax, (tool: ToolSpec) => string> = {
  json: ({ name, schema }) =>
    `${literal(`{"name": "${name}", "arguments": `)} ${jsonValue({ ...schema, type: 'object' })} "}"`,
  tags({ name, schema }) {
    const member = (key: string, each: JsonObject) => `${literal(`<parameter=${key}>\n`)} ${taggedValue(each)} "\\n"`
    return `${literal(`<function=${name}>\n`)} ${members(schema, member, '')} "</function>"`
  },
}

export function callGrammar(tools: readonly ToolSpec[], syntax: Syntax): string {
  const call = either(tools.map(CALLS[syntax]))
  return [
    `root ::= call ("\\n" ${literal(OPEN_CALL)} call){0,${MOST_CALLS - 1}}`,
    `named ::= ${call}`,
    // Some models were trained to put a list there.
    `call ::= "\\n"? ${syntax === 'json' ? '(named | "[" named "]")' : 'named'} "\\n"? ${literal(CLOSE_CALL)}`,
    ...RAW_RULES,
    `${JSON_RULES}\n`,
  ].join('\n')
}
