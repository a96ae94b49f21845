// Each command in the manual goes through Latigo's own parser, which is stopped before it acts.
import { expect, test } from 'bun:test'
import { parse } from 'unbash'
import { scripts } from '../../package.json'
import { commandProgram } from '../../src/cli/commands'
import { parseFlags } from '../../src/cli/flags'
import { isCommand } from '../../src/cli/subcommands'
import { faultsOnAllPages, tokensIn } from './pages'

const SILENT = { out() {}, warn() {}, wait() {}, fail() {}, managedFolders: [] }
const PARSED = Symbol()

/** The words of each command in a script, those in pipes and substitutions too. */
function commandsIn(script: string): string[][] {
  const found: string[][] = []
  JSON.stringify(parse(script), (_, node) => {
    if (node?.type === 'Command' && node.name)
      found.push([node.name, ...node.suffix].flatMap((word) => (word.type === 'Word' ? word.value : [])))
    return node
  })
  return found
}

function parseLatigo(args: string[]) {
  if (isCommand(args[0])) {
    const stop = () => {
      throw PARSED
    }
    return void commandProgram(SILENT).hook('preAction', stop).parse(args, { from: 'user' })
  }
  const [first = ''] = parseFlags(args, SILENT).words
  if (/^[a-z-]+$/.test(first)) throw new Error(`unknown command '${first}'`)
}

function faultIn([program, ...args]: string[]): string | undefined {
  if (program === 'npm' && args[0] === 'start') return faultIn(['latigo', ...args.slice(2)])
  if (program === 'npm' && args[0] === 'run') return args[1]! in scripts ? undefined : `unknown script '${args[1]}'`
  if (program !== 'latigo') return
  try {
    parseLatigo(args)
  } catch (error: any) {
    if (error !== PARSED && !/^commander\.(help|version)/.test(error.code))
      return error.message.replace(/^error: |\n.*/gs, '')
  }
}

const faultsIn = (script: string) => commandsIn(script).flatMap((words) => faultIn(words) ?? [])

/** In a block that also has output, the commands are the lines behind a prompt. */
const scriptsIn = (markdown: string): string[] =>
  tokensIn(markdown, 'code').flatMap(
    ({ lang, text }) => text.match(/(?<=^\$ ).*/gm) ?? (/^(sh|bash|console)$/.test(lang) ? text : []),
  )

const faultsInBlocks = (markdown: string) => scriptsIn(markdown).flatMap(faultsIn)

/** A mention in prose may leave arguments out, so only a name that does not exist counts, and not one that is a placeholder. */
const faultsInProse = (markdown: string) =>
  tokensIn(markdown, 'codespan')
    .filter(({ text }) => text.startsWith('latigo '))
    .flatMap(({ text }) => faultsIn(text.replace(/[[\]]/g, '')))
    .filter((fault) => /^unknown (command|option) '[a-z-]/.test(fault))

test('every command in a code block is one that Latigo or the package takes', () => {
  expect(faultsOnAllPages(faultsInBlocks)).toEqual([])
})

test('every command and flag in prose exists', () => {
  expect(faultsOnAllPages(faultsInProse)).toEqual([])
})

test.each([
  ['latigo gone', "unknown command 'gone'"],
  ['latigo sessions export --gone', "unknown option '--gone'"],
  ['git diff | KEY=1 latigo -p "Review it" \\\n  --gone > out', "unknown option '--gone'"],
  ['id=$(latigo board gone)', "unknown command 'gone'"],
  ['npm start -- --permission-mode gone', expect.stringContaining("'gone' is invalid")],
  ['npm run gone', "unknown script 'gone'"],
  ['$ latigo undo --gone\nlatigo prints this', "unknown option '--gone'"],
])('that check finds the fault in %j', (script, fault) => {
  expect(faultsInBlocks(`\`\`\`sh\n${script}\n\`\`\``)).toEqual([fault])
})

test('and in prose', () => {
  expect(faultsInProse('`latigo logs`, `latigo logs ID [--gone]`')).toEqual(["unknown option '--gone'"])
})
