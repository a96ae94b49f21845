// Stands in for a strict editor. The schema's root takes any extension, so each message is held to its method's own definition.
import schema from '@agentclientprotocol/sdk/schema/v1/schema.json'
import Ajv from 'ajv/dist/2020'

const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, 'acp')
const definitions = Object.entries<any>(schema.$defs)

const definitionOf = (method: string, isReply: boolean) =>
  definitions.find(([name, each]) => each['x-method'] === method && name.endsWith('Response') === isReply)?.[0]

/** What is wrong with the messages that the agent `sent`, given those that it `received`. */
export function violations(sent: any[], received: any[]): string[] {
  return sent.flatMap((message) => {
    const answered = received.find(({ id, method }) => method && id === message.id)
    const [name, value] = message.method
      ? [definitionOf(message.method, false), message.params]
      : message.error
        ? ['Error', message.error]
        : [definitionOf(answered?.method ?? '?', true), message.result]
    const validate = name && message.jsonrpc === '2.0' ? ajv.getSchema(`acp#/$defs/${name}`) : undefined
    if (validate?.(value)) return []
    return `${JSON.stringify(message).slice(0, 500)}: ${validate ? ajv.errorsText(validate.errors).slice(0, 500) : 'not in the protocol'}`
  })
}
