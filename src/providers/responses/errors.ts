import { type ServerError, wordsOf } from '../server-error'

/** After a 200 an error has only its code. These blame the request, which would fail in the same way again. */
const FINAL = /^(invalid|unsupported|unknown|missing)_|image|policy|residency/

const ABOUT_REASONING = /invalid_encrypted_content|without its required/

const UNVERIFIED = /must be verified to generate reasoning summaries/
const WITHOUT_SUMMARIES = 'Verify the organization, or set MAX_THINKING_TOKENS=0, which asks for no summaries.'

export function responsesError(said: ServerError): ServerError {
  const isFinal = said.labels.some((label) => FINAL.test(String(label)))
  const known = {
    ...(ABOUT_REASONING.test(wordsOf(said)) && { culprit: 'thinking' as const }),
    ...(UNVERIFIED.test(said.message) && { advice: WITHOUT_SUMMARIES }),
  }
  return { ...said, labels: isFinal ? [...said.labels, 'invalid_request_error'] : said.labels, known }
}
