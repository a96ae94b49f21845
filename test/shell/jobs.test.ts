import { describe, expect, test } from 'bun:test'
import { readFileSync, statSync } from 'node:fs'
import type { Call, ModelRequest } from '../support/fake/types'
import { alive, call, needs, scenario, until } from '../support/scenario'
import { bash, escapee, FRAMES, GO, jobId, pidIn, runSteps, waitFor } from './helpers'

const background = (command: string, more = {}) => bash(command, { run_in_background: true, ...more })
const stopLast = ({ results }: ModelRequest) => call('TaskStop', { task_id: jobId(results[0]?.text) })

/** Makes `first`, lets it go on, and takes one more step once a frame of `subtype` has been printed. */
async function runUntil(subtype: string, first: Call, { args = [] as string[], env = {} } = {}) {
  const s = await scenario({ script: [{ calls: [{ ...first, id: 'toolu_job' }] }] })
  const latigo = s.start([...GO, ...FRAMES, ...args], { env })
  s.script([
    async () => {
      s.write('go', '')
      await latigo.frame((frame) => frame.subtype === subtype)
      return { calls: [bash('true')] }
    },
    { text: 'done' },
  ])
  const { frames } = await latigo.done
  return {
    frame: (name: string) => frames.find((frame) => frame.subtype === name),
    details: frames.find((frame) => frame.type === 'user').tool_use_result,
    result: s.requests[1]?.results[0],
    told: s.requests[2]?.text ?? '',
  }
}

describe('a background job', () => {
  test.each([
    [0, 'completed'],
    [4, 'failed'],
  ])('that exits with %d is announced to the model and in frames', async (code, status) => {
    const job = background(`${waitFor('go')}; echo $((6 * 7)) found; exit ${code}`, { description: 'Search' })
    const { frame, details, result, told } = await runUntil('task_notification', job)
    const about = { task_id: jobId(result?.text), tool_use_id: 'toolu_job', description: 'Search' }
    expect(result?.isError).toBe(false)
    expect(details.backgroundTaskId).toBe(about.task_id)
    expect(frame('task_started')).toMatchObject(about)
    expect(frame('task_notification')).toMatchObject({ ...about, status })
    const file = frame('task_notification').output_file
    expect(result?.text).toContain(file)
    expect(readFileSync(file, 'utf8')).toBe('42 found\n')
    expect(told).toMatch(new RegExp(`job ${about.task_id} \\(Search\\) ended with exit code ${code}.*\n42 found`))
  })

  test('has a file that can be read while it runs', async () => {
    const { texts } = await runSteps([
      background('echo listening; sleep 60'),
      async ({ results }) => {
        const file = results[0]?.text.match(/\/\S+\.log/)?.[0] ?? ''
        await until(() => statSync(file).size > 0)
        return call('Read', { file_path: file })
      },
    ])
    expect(texts[1]).toContain('1\tlistening')
  })

  test('that prints for ever stops at the cap, and both user and model are told', async () => {
    const { frame, result, told } = await runUntil('informational', background(`${waitFor('go')}; yes`), {
      env: { LATIGO_MAX_OUTPUT_FILE_BYTES: '200000' },
    })
    expect(frame('informational').content).toContain('reached its cap of 200 KB')
    expect(told).toContain('reached its cap of 200 KB')
    const { size } = statSync(result?.text.match(/\/\S+\.log/)?.[0] ?? '')
    expect(size).toBeWithin(150_000, 200_001)
  })

  test('is what a long command becomes with autoBackgroundSeconds', async () => {
    const { frame, result, told } = await runUntil(
      'task_notification',
      bash(`echo early; ${waitFor('go')}; echo late`),
      {
        args: ['--settings', '{"autoBackgroundSeconds":0.2}'],
      },
    )
    expect(result).toMatchObject({ isError: false, text: expect.stringContaining('is running as background job') })
    expect(readFileSync(frame('task_notification').output_file, 'utf8')).toBe('early\nlate\n')
    expect(told).toContain('ended with exit code 0')
  })
})

describe('a process that outlives its command', () => {
  test.each([
    ['holds the output open', 'sleep 60'],
    ['prints for ever', 'while :; do echo more; sleep 0.01; done'],
    ['has let go of the output', 'sleep 60 >/dev/null 2>&1'],
  ])('and %s becomes a job that can be stopped', async (_, child) => {
    const states: boolean[] = []
    const { results } = await runSteps([
      `${child} & echo $! > pid; echo ready`,
      async (request, s) => {
        states.push(alive(await pidIn(s, 'pid')))
        return stopLast(request)
      },
      async (_, s) => {
        states.push(alive(await pidIn(s, 'pid')))
        return 'true'
      },
    ])
    expect(results[0]).toMatchObject({ isError: false, text: expect.stringMatching(/^ready$/m) })
    expect(states).toEqual([true, false])
  })

  test('is announced when it ends', async () => {
    const { result, told } = await runUntil('task_notification', bash(`(${waitFor('go')}) >/dev/null 2>&1 &`))
    expect(told).toMatch(new RegExp(`job ${jobId(result?.text)} .* has ended`))
  })

  // In a container whose first process reaps nothing, every orphan ends this way.
  needs('perl')('is not a job once it is a zombie', async () => {
    const neglect = `perl -MPOSIX -e 'fork or exit; setsid; open F, ">left"; sleep 60' >/dev/null 2>&1 &`
    const { texts } = await runSteps([`${neglect} ${waitFor('left')}; echo done`])
    expect(texts).toEqual(['done'])
  })
})

describe('TaskStop', () => {
  needs('perl')('ends a job and all that it started, and no other job', async () => {
    let living: boolean[] = []
    const { run, s, texts } = await runSteps(
      [
        background('echo $$ > other; sleep 60'),
        background(`sleep 60 & echo $! > child; ${escapee('escapee')} wait`),
        async (request, s) => {
          await Promise.all(['child', 'escapee'].map((file) => pidIn(s, file)))
          return stopLast(request)
        },
        async (_, s) => {
          living = (await Promise.all(['child', 'escapee', 'other'].map((file) => pidIn(s, file)))).map(alive)
          return 'true'
        },
      ],
      { args: FRAMES },
    )
    const task_id = jobId(texts[1])
    expect(living).toEqual([false, false, true])
    expect(texts[2]).toStartWith(`Stopped job ${task_id}`)
    expect(run.frames.filter((frame) => frame.subtype === 'task_notification')).toMatchObject([
      { task_id, status: 'stopped' },
    ])
    expect(s.requests.at(-1)?.text).not.toContain('ended with exit code')
  })

  test('answers to its older names, and explains a wrong id', async () => {
    const { results, texts } = await runSteps([
      background('sleep 60'),
      call('TaskStop', { task_id: 'nope' }),
      call('TaskStop', {}),
      ({ text }) => call('KillShell', { shell_id: jobId(text) }),
      ({ text }) => call('TaskStop', { task_id: jobId(text) }),
    ])
    expect(results.slice(1)).toMatchObject([
      { isError: true, text: expect.stringMatching(`no job "nope".*Running now: ${jobId(texts[0])}`) },
      { isError: true, text: expect.stringContaining('task_id is required') },
      { isError: false },
      { isError: true, text: expect.stringContaining('already ended') },
    ])
  })
})
