// Holds the tables in docs/cli.md to the executable.
import { expect, test } from 'bun:test'
import { readFileSync } from 'node:fs'
import { compare, INTENDED } from '../../bench/support/frame-differences'
import { mainOptions } from '../../src/cli/flags'
import { foreignOptions } from '../../src/cli/foreign-flags'
import { scenario } from '../support/scenario'
import { expectRefusal } from './helpers'

const MANUAL = readFileSync(`${import.meta.dir}/../../docs/cli.md`, 'utf8')

/** The cells of the first table under a heading. */
const tableUnder = (heading: string) =>
  (/(^\|.*\n)+/m.exec(MANUAL.slice(MANUAL.indexOf(`# ${heading}\n`)))?.[0] ?? '')
    .trim()
    .split('\n')
    .slice(2)
    .map((row) =>
      row
        .split('|')
        .slice(1)
        .map((cell) => cell.trim()),
    )

const listed = (heading: string, standing?: string) =>
  tableUnder(heading).flatMap(([names = '', own]) =>
    (standing ?? own) === own ? names.replaceAll('`', '').split(', ') : [],
  )

const OPTIONS = [...mainOptions(), ...foreignOptions(() => {}).map(({ option }) => option)]
const ENDS_THE_RUN = ['--help', '--version']
const UUID = '7c9e6679-7425-40de-944b-e07fc1f90ae7'
const VALUES: Record<string, string> = {
  '--json-schema': '{}',
  '--setting-sources': 'user',
  '--session-id': UUID,
  '--resume-session-at': UUID,
}

function withValue(flag: string): string {
  const option = OPTIONS.find(({ long, short }) => long === flag || short === flag)
  return option?.required ? `${flag}=${VALUES[flag] ?? option.argChoices?.[0] ?? 1000}` : flag
}

/** Flags are taken in order, and --version ends the run. */
const parse = async (flags: string[]) =>
  (await scenario()).run([...flags.map(withValue), '--version'], { model: false })

test('the table has every flag, once', () => {
  const declared = OPTIONS.flatMap(({ flags }) => flags.match(/--[\w-]+/g) ?? [])
  expect(listed('Every flag').sort()).toEqual([...declared, ...ENDS_THE_RUN].sort())
})

test('the flags that work are taken without a word', async () => {
  const flags = listed('Every flag', 'works').filter((flag) => !ENDS_THE_RUN.includes(flag))
  expect(await parse(flags)).toMatchObject({ code: 0, stderr: '' })
})

test('each ignored flag gets a note', async () => {
  const flags = listed('Every flag', 'ignored')
  const run = await parse(flags)
  expect(run.stderr.trimEnd().split('\n')).toEqual(
    flags.map((flag) => expect.stringContaining(`${flag}, and ignores it.`)),
  )
  expect(run.code).toBe(0)
})

test.each(listed('Every flag', 'refused'))('%s is refused', async (flag) => {
  expectRefusal(await parse([flag]), `${flag}, and ignoring it would not be safe`)
})

test.each(listed("Claude Code's subcommands", 'works'))('latigo %s exists', async (command) => {
  const run = await (await scenario()).run([...command.split(' '), '--help'], { model: false })
  expect(run.stdout.replace(/\|\w+/g, '')).toStartWith(`Usage: latigo ${command} `)
})

test.each(listed("Claude Code's subcommands", 'refused'))('latigo %s is refused', async (command) => {
  expectRefusal(
    await (await scenario()).run(command.split(' '), { model: false }),
    /unknown command|has no ".*" command/,
  )
})

test('the benchmark lets frames differ only as the manual says', () => {
  expect(tableUnder("Frames that differ from Claude Code's").map(([name]) => name)).toEqual(
    INTENDED.map(({ name }) => name),
  )
})

test('the benchmark finds a frame that is missing or out of place, and a field that differs', () => {
  const [init, result] = [
    { type: 'system', subtype: 'init' },
    { type: 'result', num_turns: 1 },
  ]
  const found = (ours: Record<string, unknown>[]) => compare('plain reply', [init, result], ours).unexpected
  expect(found([init, result])).toEqual([])
  for (const ours of [[result], [result, init]]) expect(found(ours)).toEqual([expect.stringContaining(': order: ')])
  expect(found([init, { ...result, num_turns: 2 }])).toEqual([
    expect.stringContaining('num_turns: 1 in Claude Code, 2'),
  ])
})
