import { UserError } from '../../core/errors'

/** Bad input, with a status other than 400. */
export class Refusal extends UserError {
  readonly status: number
  readonly headers: Record<string, string>

  constructor(status: number, message: string, headers: Record<string, string> = {}) {
    super(message)
    this.status = status
    this.headers = headers
  }
}
