import type { Command } from 'commander'
import { addSessionOptions } from '../flags'
import { positive } from '../values'

const SHARED = `--model --fallback-model --autocompact --effort --agent --agents --verify --max-turns --max-budget-usd
  --max-budget-tokens --system-prompt --system-prompt-file --append-system-prompt --append-system-prompt-file --tools
  --bare --debug --debug-file`.split(/\s+/)

/** Only its options. `cli/acp.ts` runs it, since it must close its sessions on a signal. */
export function addAcp(program: Command): Command {
  const command = program
    .command('acp')
    .description('serve an editor on standard input and output, by the Agent Client Protocol')
  return addSessionOptions(command, SHARED)
    .option('--answer-timeout <seconds>', 'deny a question that has waited this long', positive, 3600)
    .option('--login', 'run latigo auth login instead; editors add this themselves')
}
