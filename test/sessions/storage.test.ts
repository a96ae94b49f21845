import { expect, test } from 'bun:test'
import { existsSync, readdirSync } from 'node:fs'
import { expectRefusal, type Scenario, shell } from '../headless/helpers'
import { call, needs, scenario } from '../support/scenario'

const PRIVATE_MOUNTS = ['unshare', '--map-root-user', '--mount']
const withMounts = needs('unshare', ...PRIVATE_MOUNTS.slice(1), 'true')

/** Runs `script` with Latigo's home on a small disk of its own, which only that script can see. */
const onSmallDisk = (s: Scenario, options: string, script: string) =>
  shell(
    s,
    `export LATIGO_HOME=$HOME/disk; mkdir $LATIGO_HOME && mount -t tmpfs -o ${options} none $LATIGO_HOME || exit 9
     ${script}`,
    PRIVATE_MOUNTS,
  ).done

test('LATIGO_HOME moves the sessions', async () => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  await s.run(['-p', 'go'], { env: { LATIGO_HOME: `${s.home}/elsewhere` } })
  expect(readdirSync(s.home)).toEqual(['elsewhere'])
})

test('a LATIGO_HOME that is a file is named, and the model is not asked', async () => {
  const s = await scenario({ files: { file: '' } })
  const run = await s.run(['-p', 'go'], { env: { LATIGO_HOME: s.path('file') } })
  expectRefusal(run, /Cannot write the session log .*\/file\/projects.*LATIGO_HOME/)
})

withMounts('a read-only home is named, and the model is not asked', async () => {
  const run = await onSmallDisk(await scenario(), 'ro', '$LATIGO -p go')
  expectRefusal(run, /Cannot write the session log .*read-only file system.*LATIGO_HOME/)
})

withMounts('when the disk fills, no call runs unlogged, and the session resumes once there is room', async () => {
  const s = await scenario({
    script: [
      { text: 'x'.repeat(100_000), calls: [call('Write', { file_path: 'unlogged', content: 'x' })] },
      { text: 'resumed' },
    ],
  })
  const run = await onSmallDisk(
    s,
    'size=64k',
    `$LATIGO -p first --allowedTools Write; echo "exit $?"
     mount -o remount,size=1m $LATIGO_HOME; $LATIGO -p second --continue`,
  )
  expect(run.stderr).toMatch(/^latigo: Cannot write the session log .*no space left.*\nlatigo: Recovered .*\n$/)
  expect(run.stdout).toBe('exit 1\nresumed\n')
  expect(s.requests[1]?.userText).toMatch(/first\s+second$/)
  expect(existsSync(s.path('unlogged'))).toBe(false)
})
