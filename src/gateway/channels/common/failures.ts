import { type SendFailure, sendFailure } from '../../../core/channel'
import { messageOf } from '../../../core/errors'

export interface Failures {
  /** A new error that says whether to try again, and holds no token. */
  explained(error: unknown): Error
  /** For `catch`. */
  rethrow(error: unknown): never
}

export const isRefusal = (status: number): boolean => status >= 400 && status < 500 && ![408, 429].includes(status)

/** `classify` knows the errors of the service's library. */
export function failuresOf(
  service: string,
  tokens: string[],
  classify: (error: unknown) => (SendFailure & { message?: string }) | undefined,
): Failures {
  function explained(error: unknown): Error {
    const { isPermanent = false, retryAfterMs }: SendFailure = classify(error) ?? Object(error)
    const message = classify(error)?.message ?? messageOf(error)
    const masked = tokens.reduce((text, token) => text.replaceAll(token, '[token]'), message)
    return sendFailure(masked.startsWith(service) ? masked : `${service}: ${masked}`, { isPermanent, retryAfterMs })
  }
  return {
    explained,
    rethrow(error) {
      throw explained(error)
    },
  }
}
