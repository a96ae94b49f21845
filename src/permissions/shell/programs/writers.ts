/** Programs that change files. Those with a grammar are the ones that acceptEdits mode lets through. */
import { type Grammar, parseOptions } from '../options'
import type { Arg } from '../words'
import { type Describe, each, guessedReads, operandsOf, type Touch, touch } from './use'

/** With an option outside `grammar` it still writes its operands, but may do more. */
const writes =
  (grammar: Grammar | undefined, touches: (operands: Arg[], args: Arg[]) => Touch[]): Describe =>
  (args) => {
    const parsed = grammar && parseOptions(args, grammar)
    return { nature: parsed ? 'edits' : 'unknown', touches: touches(parsed?.operands ?? operandsOf(args), args) }
  }

const writesAll = (grammar?: Grammar, isDeep = false) => writes(grammar, (operands) => touch('write', operands, isDeep))

/** The last operand is the target, or the folder that each source lands in under its own name. */
const copies = (sourceKind: Touch['kind'], grammar?: Grammar) =>
  writes(grammar, (operands, args) => {
    const namesTargetFirst = args.some(({ value }) => /^-\w*t|^--t/.test(value))
    if (namesTargetFirst) return [...touch('write', operands), ...guessedReads(args)]
    const [sources, target] = [operands.slice(0, -1), operands.at(-1)]
    if (!target) return []
    const arrivals = touch('write', sources, true).map((arrival) => ({ ...arrival, into: target }))
    return [...touch(sourceKind, sources, true), ...touch('write', [target]), ...arrivals]
  })

export const WRITERS: Record<string, Describe> = {
  mkdir: writesAll({ short: 'pv', long: 'parents verbose' }),
  touch: writesAll({ short: 'acm' }),
  rmdir: writesAll({ short: 'v' }),
  rm: writesAll({ short: 'rRfvd', long: 'recursive force verbose', takesWildcards: true }, true),
  tee: writesAll({ short: 'a', long: 'append' }),
  cp: copies('read', { short: 'rRafnpv', long: 'recursive force' }),
  mv: copies('write', { short: 'fnv', long: 'force' }),
  ...each('ln install rsync', copies('read')),
  ...each('truncate unlink shred', writesAll()),
  ...each(
    'chmod chown chgrp',
    writes(undefined, (operands) => operands.map((arg) => ({ kind: 'write', arg, isGuess: true }))),
  ),
  dd: writes(undefined, (operands) => {
    const outputs = operands.filter(({ value }) => value.startsWith('of='))
    return [
      ...guessedReads(operands),
      ...touch(
        'write',
        outputs.map((arg) => ({ ...arg, value: arg.value.slice(3) })),
      ),
    ]
  }),
}
