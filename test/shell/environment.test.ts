import { describe, expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { scenario } from '../support/scenario'
import { bash, death, GO, inEachShell, pidIn, runSteps } from './helpers'

const DEFINITIONS = `
mkdir -p ~/bin; printf '#!/bin/sh\\necho from path\\n' > ~/bin/mine; chmod +x ~/bin/mine
PATH=$HOME/bin:$PATH
alias hi="echo 'from alias'"
greet() { echo "from function $1"; }
`
const USE = 'mine; hi; greet x'
const USED = 'from path\nfrom alias\nfrom function x'

describe("the user's start-up files", () => {
  inEachShell('give their PATH, aliases and functions, and run once', async (shell) => {
    const { s, texts } = await runSteps([USE, USE], {
      home: { [`.${shell}rc`]: `[[ $- == *i* ]] || return\necho ran >> ~/runs\n${DEFINITIONS}` },
      env: { SHELL: shell },
    })
    expect(texts).toEqual([USED, USED])
    expect(s.read(join(s.home, 'runs'))).toBe('ran\n')
  })

  inEachShell('count when there is only a login profile, as on macOS', async (shell) => {
    const profile = { bash: '.bash_profile', zsh: '.zprofile' }[shell]
    const { texts } = await runSteps([USE], { home: { [profile]: DEFINITIONS }, env: { SHELL: shell } })
    expect(texts).toEqual([USED])
  })

  inEachShell('can print, read, fail and move without harm', async (shell) => {
    const noise = 'echo welcome; echo oops >&2; read answer; no-such-program; cd /'
    const { s, run, texts } = await runSteps([`${USE}; pwd`], {
      home: { [`.${shell}rc`]: `${noise}\n${DEFINITIONS}\nset -euC\n`, '.zshenv': 'echo every zsh prints this' },
      env: { SHELL: shell },
    })
    expect(texts).toEqual([`${USED}\n${s.repo}`])
    expect(run.stderr).toBe('')
  })

  inEachShell('cannot break the wrapper by redefining what it uses', async (shell) => {
    const names = ['test', 'pwd', 'printf', 'eval', 'read', 'trap', 'exec']
    const rc = `pwd() { echo wrong; }\n${names.map((name) => `alias ${name}='echo wrong'`).join('\n')}`
    const { s, texts } = await runSteps(['cd sub', 'echo "$PWD"'], {
      files: { 'sub/a': '' },
      home: { [`.${shell}rc`]: rc },
      env: { SHELL: shell },
    })
    expect(texts[1]).toBe(s.path('sub'))
  })

  inEachShell('that replace the shell cost only the aliases, with one warning', async (shell) => {
    const { run, texts } = await runSteps(['echo one', 'echo two'], {
      home: { [`.${shell}rc`]: 'exec sh' },
      env: { SHELL: shell },
    })
    expect(texts).toEqual(['one', 'two'])
    expect(run.stderr.match(/start-up files .* did not finish/g)).toHaveLength(1)
  })

  test('that hang do not hold up an interrupt', async () => {
    const s = await scenario({ script: [{ calls: [bash('touch ran')] }] })
    // The mark is made only if Latigo sits out the wait that it allows a start-up file.
    s.write(join(s.home, '.bashrc'), 'echo $$ > ~/pid; sleep 8 && touch ~/outwaited; sleep 60')
    const latigo = s.start(GO)
    const pid = await pidIn(s, join(s.home, 'pid'))
    latigo.kill('SIGINT')
    expect((await latigo.done).code).toBe(130)
    await death(pid)
    expect([s.path('ran'), join(s.home, 'outwaited')].filter(existsSync)).toEqual([])
  })

  test('keep functions that need extglob', async () => {
    const { texts } = await runSteps(['kind 12'], {
      home: { '.bashrc': 'shopt -s extglob\nkind() { case $1 in +([0-9])) echo number;; esac; }' },
    })
    expect(texts).toEqual(['number'])
  })

  inEachShell('keep functions that are loaded on first use', async (shell) => {
    const rc = { bash: 'lazy() { . ~/functions/lazy; }', zsh: 'fpath=(~/functions $fpath); autoload -Uz lazy' }[shell]
    const { texts } = await runSteps(['lazy'], {
      home: { [`.${shell}rc`]: rc, 'functions/lazy': 'echo loaded' },
      env: { SHELL: shell },
    })
    expect(texts).toEqual(['loaded'])
  })

  test('put new folders first, and supply the exports that are missing but for the key', async () => {
    const { texts } = await runSteps(['echo "$PATH $TOOL $KEPT [$ANTHROPIC_API_KEY]"'], {
      home: { '.bashrc': 'export PATH=/opt/rc:$PATH:/opt/last TOOL=/opt/tool KEPT=rc ANTHROPIC_API_KEY=secret' },
      env: { PATH: '/usr/bin:/bin', KEPT: 'inherited' },
    })
    expect(texts).toEqual(['/opt/rc:/usr/bin:/bin:/opt/last /opt/tool inherited []'])
  })

  test('lose the aliases that would wait for a yes', async () => {
    const { texts } = await runSteps(['touch a; rm a; ls; mv'], {
      home: { '.bashrc': "alias rm='rm -i' mv='echo kept'" },
    })
    expect(texts).toEqual(['kept'])
  })

  test('do not push an activated environment down the PATH', async () => {
    const { texts } = await runSteps(['echo "$PATH"'], {
      home: { '.bashrc': 'PATH=/opt/from-rc:/usr/bin:$PATH' },
      env: { PATH: '/opt/venv/bin:/usr/bin:/bin', VIRTUAL_ENV: '/opt/venv' },
    })
    expect(texts).toEqual(['/opt/venv/bin:/usr/bin:/bin:/opt/from-rc'])
  })

  test('still apply after a command has emptied the temporary folder', async () => {
    const { s, texts } = await runSteps([(_, { env }) => `rm -r '${env.TMPDIR}'/*`, `${USE}; cd sub`, 'pwd'], {
      files: { 'sub/a': '' },
      home: { '.bashrc': DEFINITIONS },
    })
    expect(texts[1]).toStartWith(USED)
    expect(texts[2]).toBe(s.path('sub'))
  })

  test('do not run in a session without commands', async () => {
    const s = await scenario({ script: [{ text: 'done' }] })
    s.write(join(s.home, '.bashrc'), 'touch ~/ran')
    expect((await s.run(GO)).code).toBe(0)
    expect(existsSync(join(s.home, 'ran'))).toBe(false)
  })
})

describe('the choice of shell', () => {
  test.each(['/usr/bin/fish', '/no/such/zsh', undefined])('is bash when SHELL is %p', async (SHELL) => {
    const { s, texts } = await runSteps(['echo "$BASH_VERSION"'], { env: { SHELL } })
    expect(texts[0]).toMatch(/^\d+\.\d+/)
    expect(s.requests[0]?.text).toMatch(/Shell: \S*\/bash/)
  })

  test('names the cause when there is none', async () => {
    const { results } = await runSteps(['true'], { env: { SHELL: undefined, PATH: '/no/such/folder' } })
    expect(results).toMatchObject([{ isError: true, text: expect.stringContaining('need bash or zsh') }])
  })
})

describe("a command's environment", () => {
  inEachShell("has the user's variables, and neither the model's key nor BUN_BE_BUN", async (shell) => {
    const { s, texts } = await runSteps(['env'], {
      home: { '.bashrc': 'export ANTHROPIC_API_KEY=again', '.zshenv': 'export ANTHROPIC_API_KEY=again' },
      env: { SHELL: shell, MINE: 'kept', BUN_BE_BUN: '0' },
    })
    expect(s.env.ANTHROPIC_API_KEY).toBeTruthy()
    expect(texts[0]?.split('\n')).toEqual(expect.arrayContaining(['MINE=kept', 'CLAUDECODE=1', 'AI_AGENT=latigo']))
    expect(texts[0]).not.toMatch(/ANTHROPIC_API_KEY|BUN_BE_BUN|latigo_command/i)
  })
})
