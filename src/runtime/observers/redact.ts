/** Masks more than the session's own keys, since a log or a trace is made to be read by others. */
import type { Env } from '../../core/env'
import { isWorthMasking, type Keys, type Mask, maskFor } from '../../core/mask'
import { clip } from '../../core/text'
import { headerVariables, loginsIn } from './headers'

const MASKED = '[masked]'
const SECRET_WORD = '(?:api[_-]?key|access[_-]?key|private[_-]?key|token|secret|passw(?:or)?d|authorization|cookie)'
const SECRET_FIELD = new RegExp(`${SECRET_WORD}$`, 'i')
const SECRET_VARIABLE = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSW(OR)?D)(_|$)/i

/** The first group stays. */
const SHAPES = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/gs,
  /()\b(?:sk-|[sr]k_(?:live|test)_|gh[opusr]_|github_pat_|glpat-|xox[a-z]-|xapp-|npm_|hf_|gsk_|xai-|pypi-|AIza|ya29\.)[\w-]{16,}/g,
  /()\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(\b(?:Bearer|Authorization["']?: ?["']?(?:Basic|Token)) +)[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]+(?=@)/g,
  new RegExp(
    `(${SECRET_WORD}["']? ?[=:] ?|--(?:api-key|token|password) )(?!\\[masked|["']?Bearer |["']?Basic )(?:"[^"\\n]+"|'[^'\\n]+'|[^\\s"'&;]+)`,
    'gi',
  ),
]

export interface Redactor {
  /** Masked ahead of the cut, which could leave half of a secret that nothing would recognise. */
  text(text: string, limit: number): string
  /** `limit` is for each string in it. */
  json(value: unknown, limit: number): string
}

/** Each secret, with its variable. A path to a key is none. */
function secretsIn(env: Env): Keys {
  const named = Object.entries(env).flatMap(([name, value = '']) =>
    SECRET_VARIABLE.test(name) && !value.startsWith('/') ? [[value.trim(), name] as const] : [],
  )
  const logins = headerVariables(env).flatMap((name) => loginsIn(env[name]).map((login) => [login, name] as const))
  return new Map([...named, ...logins].filter(([secret]) => isWorthMasking(secret)))
}

export function redactor(env: Env, keys?: Mask): Redactor {
  const variables = maskFor(secretsIn(env))
  const text: Redactor['text'] = (raw, limit) => {
    const known = variables.value(keys?.value(raw) ?? raw)
    return clip(
      SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${MASKED}`), known),
      limit,
    )
  }
  return {
    text,
    json: (value, limit) =>
      JSON.stringify(value, (name, item: unknown) =>
        typeof item !== 'string' ? item : SECRET_FIELD.test(name) ? MASKED : text(item, limit),
      ),
  }
}
