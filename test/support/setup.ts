// Preloaded for every test file. Bun binds a hook to the first file that imports it, and to all only in a preload.
import { afterEach, beforeEach } from 'bun:test'

type Cleanup = () => void | Promise<void>

// The SDKs read these when a test drives them in this process, and a proxy would take requests off loopback.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC_|OPENAI_|CLAUDE)|^(https?|all)_proxy$/i.test(name)) delete process.env[name]
}

let cleanups: Cleanup[] | undefined

/** Runs `cleanup` when the current test ends, newest first. One that throws fails the test. */
export function afterThisTest(cleanup: Cleanup) {
  if (!cleanups) throw new Error('Call this inside a test, and run bun test with --preload ./test/support/setup.ts')
  cleanups.unshift(cleanup)
}

beforeEach(() => {
  cleanups = []
})

afterEach(async () => {
  const due = cleanups ?? []
  cleanups = undefined
  const errors: unknown[] = []
  for (const cleanup of due) {
    try {
      await cleanup()
    } catch (error) {
      errors.push(error)
    }
  }
  if (errors.length > 0) throw errors.length === 1 ? errors[0] : new Error(errors.join('\n'))
})
