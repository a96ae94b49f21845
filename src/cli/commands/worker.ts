import { type Command, InvalidArgumentError } from 'commander'
import { addSessionOptions } from '../flags'

const SHARED =
  `--model --fallback-model --effort --max-turns --max-budget-usd --max-budget-tokens --append-system-prompt
  --tools --bare --debug`.split(/\s+/)

const upTo = (most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text)
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`)
}

/** `cli/worker.ts` runs it, since it must release its tasks on a signal. */
export function addWorker(program: Command): Command {
  const command = program
    .command('worker')
    .description("do the tasks on this repository's board")
    .option('--concurrency <count>', 'tasks at a time', upTo(256), 1)
    .option('--once', 'end when no task is ready or running')
    .option('--lease <seconds>', 'how long a silent worker keeps its tasks', upTo(86_400), 60)
    .option('--stall <seconds>', 'fail an attempt that makes no progress for this long', upTo(604_800), 1800)
    .action(() => {})
  return addSessionOptions(command, SHARED)
}
