import { describe, expect, test } from 'bun:test'
import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { call, scenario } from '../support/scenario'
import { bash, FRAMES, GO, runSteps, waitFor } from './helpers'

const savedFile = (text = '') => text.match(/\/\S+\.log/)?.[0] ?? 'no file was named'

describe('long output', () => {
  test('shows its head and tail, and names a file that Read may open', async () => {
    const { run, results, texts } = await runSteps(
      [
        'seq 50000',
        ({ results }) => call('Read', { file_path: savedFile(results[0]?.text), offset: 25_000, limit: 1 }),
      ],
      { args: FRAMES },
    )
    expect(texts[0]).toMatch(/^1\n2\n3\n[\d\n]+\[260\.9 KB omitted\. The whole output is in \S+\][\d\n]+\n50000$/)
    expect(texts[0]?.length).toBeLessThan(30_000)
    expect(results[1]).toMatchObject({ isError: false, text: expect.stringContaining('25000\t25000') })
    const file = savedFile(texts[0])
    expect(readFileSync(file, 'utf8')).toBe(Array.from({ length: 50_000 }, (_, index) => `${index + 1}\n`).join(''))
    expect(run.frames.find((frame) => frame.type === 'user').tool_use_result.persistedOutputPath).toBe(file)
  })

  test('of a failed command lists the failures that were omitted, and no others', async () => {
    const print = `seq 20000; echo 'not ok 7 adds'; seq 20000; echo 'not ok 9 subtracts'`
    const { texts } = await runSteps([`${print}; exit 1`, print])
    expect(texts[0]).toMatch(/\nnot ok 9 subtracts\n\[Omitted lines that look like failures.*\]\n20001\tnot ok 7 adds$/)
    expect(texts[1]).not.toContain('not ok 7')
  })

  test('past the cap keeps its start, its end and the exit code', async () => {
    const { texts } = await runSteps(['echo START; yes filler | head -c 21000000; echo END; exit 3'], {
      env: { LATIGO_MAX_OUTPUT_FILE_BYTES: '100000' },
    })
    expect(texts[0]).toMatch(/^Exit code 3\nSTART\n.*\[21 MB omitted\. .*cap of 100 KB\].*\nEND$/s)
    const saved = readFileSync(savedFile(texts[0]), 'utf8')
    expect(saved.length).toBeLessThanOrEqual(100_000)
    expect(saved).toMatch(/^START\n.*\[20\.9 MB omitted\].*\nEND\n$/s)
  })

  test('is not cut inside a character', async () => {
    const { texts } = await runSteps(['cat wide'], { files: { wide: '한'.repeat(20_000) } })
    expect(texts[0]).toMatch(/^한+\n\n\[.*omitted.*\]\n\n한+$/)
  })
})

describe('output', () => {
  test('that arrives a byte at a time is decoded whole', async () => {
    const bytes = [...Buffer.from('한글 ok')].map((byte) => byte.toString(8)).join(' ')
    const { texts } = await runSteps([`for byte in ${bytes}; do printf "\\\\$byte"; sleep 0.01; done`])
    expect(texts).toEqual(['한글 ok'])
  })

  test.each([5000, 100_000])('of %d random bytes is described, and saved exactly', async (size) => {
    const noise = randomBytes(size)
    const { texts } = await runSteps(['cat noise'], { files: { noise } })
    expect(texts[0]).toMatch(/^\[\d+ KB of binary output[ -~\n…]{0,600}$/)
    expect(readFileSync(savedFile(texts[0])).equals(noise)).toBe(true)
  })

  test('reads as a terminal would leave it', async () => {
    const { texts } = await runSteps([`printf '\\033[31mred\\033[0m\\n10%%\\r50%%\\r100%%\\ndos\\r\\nend'`])
    expect(texts).toEqual(['red\n100%\ndos\nend'])
  })

  test('of a slow command is reported while it runs', async () => {
    const s = await scenario({
      script: [
        { calls: [bash('echo quick'), { ...bash(`echo so far; ${waitFor('go')}`), id: 'toolu_slow' }] },
        { text: 'done' },
      ],
    })
    const latigo = s.start([...GO, ...FRAMES])
    const progress = await latigo.frame((frame) => frame.type === 'tool_progress' && frame.output === 'so far')
    s.write('go', '')
    expect(progress).toMatchObject({ tool_use_id: 'toolu_slow', tool_name: 'Bash' })
    expect(progress.elapsed_time_seconds).toBeGreaterThanOrEqual(2)
    expect((await latigo.done).code).toBe(0)
  })
})
