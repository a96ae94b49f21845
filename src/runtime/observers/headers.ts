/** A collector's headers hold its login. */
import { unescape as decoded } from 'node:querystring'
import type { Env } from '../../core/env'

/** These say where the data belongs. Masking a project's name would garble its own files. */
const NAMES_A_PLACE = /(dataset|project|project-?name|orgid|environment|namespace)\s*$/i

export const headerVariables = (env: Env): string[] =>
  Object.keys(env).filter((name) => /^OTEL_EXPORTER_OTLP_(\w+_)?HEADERS$/.test(name))

/** Each header's value, as it is written and as it is sent, without a scheme such as `Bearer`. */
export const loginsIn = (headers = ''): string[] =>
  headers.split(',').flatMap((pair) => {
    const at = pair.indexOf('=')
    if (at > 0 && NAMES_A_PLACE.test(pair.slice(0, at))) return []
    const login = pair.slice(at + 1).replace(/^\s*([a-z]+( |%20))?|\s+$/gi, '')
    return [login, decoded(login)]
  })
