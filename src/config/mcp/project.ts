/** What trusting a folder would let its MCP files run. */
import { isObject, objectOf } from '../../core/content'
import type { SettingsRequest } from '../settings/sources'
import { targetOf } from './entry'
import { placesOf } from './places'
import { readPlaces } from './read'

/** Only a lone token is masked: a variable such as `NODE_OPTIONS` names code to run. */
const assignment = ([name, value]: [string, unknown]) =>
  `${name}=${/^[\w+=-]{12,}$/.test(String(value)) ? '********' : value}`

function actionOf(entry: unknown): string {
  if (!isObject(entry)) return ''
  const pairs = (values: unknown) => Object.entries(objectOf(values))
  const { command, url, cwd, headersHelper } = entry
  return [
    ...pairs(entry.env).map(assignment),
    targetOf(entry),
    command && url && `or ${url}`,
    cwd && `in ${cwd}`,
    // A header can send off a variable's value.
    ...pairs(entry.headers).flatMap(([name, value]) => (String(value).includes('${') ? `with ${name}: ${value}` : [])),
    headersHelper && `with headers from: ${headersHelper}`,
  ]
    .filter(Boolean)
    .join(' ')
}

export const projectServers = (request: SettingsRequest): { key: string; value: string; file: string }[] =>
  readPlaces(placesOf(request).filter(({ scope }) => scope === 'project')).flatMap(({ file, servers }) =>
    Object.entries(servers)
      .map(([name, entry]) => ({ key: `MCP server ${name}`, value: actionOf(entry), file }))
      .filter(({ value }) => value),
  )
