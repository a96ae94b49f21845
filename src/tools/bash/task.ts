/** A command and its output, the same whether it runs in the foreground or the background. */
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Mask } from '../../core/mask'
import type { Command } from '../../host/shell'
import { within } from '../within'
import { createSpool, type Spool } from './spool'

const THROTTLE_MS = 20

export interface Task {
  id: string
  command: Command
  spool: Spool
  /** Resolves when nothing can write to its output any more. */
  drained: Promise<void>
  isBackground: boolean
}

export function startTask(
  command: Command,
  outputFolder: string,
  capBytes: number,
  mask: Mask,
  onOutput?: (chunk: Uint8Array) => void,
): Task {
  const id = `b${crypto.randomUUID().slice(0, 7)}`
  const spool = createSpool(join(outputFolder, `${id}.log`), capBytes, mask.value)
  async function drain(): Promise<void> {
    for await (const chunk of mask.stream(command.output)) {
      spool.write(chunk)
      onOutput?.(chunk)
      // A runaway job would otherwise keep a core busy with output that nobody keeps.
      if (spool.isFull() && task.isBackground) await sleep(THROTTLE_MS)
    }
  }
  const task: Task = { id, command, spool, drained: drain(), isBackground: false }
  return task
}

/** Stops all that it started, and takes in its last words. */
export async function stopTask({ command, drained }: Task): Promise<void> {
  await command.stop()
  await within(100, drained)
}
