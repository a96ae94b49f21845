import type { Answer } from './permission'

/**
 * The answer that is no answer yet: the turn ends with the call open, and a resume asks again. Where a call cannot be
 * left open, as in a child, it is a denial.
 */
export const LATER: Answer = Object.freeze({ verdict: 'deny', message: 'the answer is still to come' })
