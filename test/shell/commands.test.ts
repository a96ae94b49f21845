import { describe, expect, test } from 'bun:test'
import { spawnSync } from 'node:child_process'
import { needs } from '../support/scenario'
import { bash, inEachShell, runSteps } from './helpers'

describe('a command', () => {
  const scripts = [
    `printf %s 'a != b'`,
    'echo x | { cat; }',
    'v=7; echo "$v" | cat',
    `cat <<'END-1'\nit's $HOME and \`that\` \\n\nEND-1`,
    'echo "hi!" a\\\nb # a comment',
    `printf '%s|' '한글 😀' "  two  spaces " $'tab\\there'`,
    'echo one; echo two >&2; echo three > /dev/stderr; echo four > /dev/stdout',
    'set -e; false || echo handled; if false; then :; fi; echo before; false; echo after',
    'set -euo pipefail; echo strict',
    '(sleep 0.05; echo child) & wait; echo parent',
    'f() { return 4; }; f; echo "$? $#"; exit 9',
    `trap 'echo "leaving with $?"' EXIT; (exit 5)`,
    'exec echo replaced',
  ]

  inEachShell('gives the output and exit code that it would as a script', async (shell) => {
    const { s, texts } = await runSteps(scripts, { env: { SHELL: shell } })
    const expected = scripts.map((script) => {
      s.write('script', script)
      const { stdout } = spawnSync('sh', ['-c', `{ ${shell} script 2>&1; printf '\\0%s' $?; } | cat`], {
        cwd: s.repo,
        env: { PATH: s.env.PATH, HOME: s.home, LANG: s.env.LANG },
        encoding: 'utf8',
      })
      const [output = '', code] = stdout.split('\0')
      return `${code === '0' ? '' : `Exit code ${code}\n`}${output}`.trimEnd()
    })
    expect(texts).toEqual(expected)
  })

  inEachShell('reports its exit code, a signal and a syntax error', async (shell) => {
    const { results } = await runSteps(['true', 'echo why; exit 3', 'kill -9 $$', 'no-such-program', 'echo "open'], {
      env: { SHELL: shell },
    })
    expect(results).toMatchObject([
      { isError: false, text: '(no output)' },
      { isError: true, text: 'Exit code 3\nwhy' },
      { isError: true, text: 'Exit code 137' },
      { isError: true, text: expect.stringMatching(/^Exit code 127\n.*no-such-program/) },
      { isError: true, text: expect.stringMatching(/^Exit code [12]\n.*(EOF|unmatched)/) },
    ])
  })

  inEachShell('traces only itself under set -x', async (shell) => {
    const { texts } = await runSteps(['set -x; echo traced', 'set -ex; false'], { env: { SHELL: shell } })
    expect(texts[0]).toMatch(/^\+.* echo traced\ntraced$/)
    expect(texts[1]).toMatch(/^Exit code 1\n\+.* false$/)
  })

  inEachShell('leaves no variable, function or option to the next', async (shell) => {
    const { texts } = await runSteps(
      ['export A=1; B=2; f() { :; }; set -e', 'false; echo "[$A$B]"; type f >/dev/null 2>&1 || echo gone'],
      { env: { SHELL: shell } },
    )
    expect(texts[1]).toBe('[]\ngone')
  })

  inEachShell('can be longer than one argument may be', async (shell) => {
    const content = `${'한글 and text '.repeat(10)}\n`.repeat(1000)
    const { s } = await runSteps([`cat > big <<'EOF'\n${content}EOF`], { env: { SHELL: shell } })
    expect(s.bytes('big').length).toBeGreaterThan(128 * 1024)
    expect(s.read('big')).toBe(content)
  })

  inEachShell('passes on a pattern that matches nothing', async (shell) => {
    const { texts } = await runSteps(['echo *.nothing === a[1]'], { env: { SHELL: shell } })
    expect(texts).toEqual(['*.nothing === a[1]'])
  })

  needs('pkill')('does not match its own pkill -f', async () => {
    const { texts } = await runSteps([`pkill -f marker-${crypto.randomUUID()}; echo "survived $?"`])
    expect(texts).toEqual(['survived 1'])
  })

  test('is refused if it holds a NUL, which would cut it short', async () => {
    const { results, texts } = await runSteps(['touch ran\0; echo more', 'ls'])
    expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining('NUL') })
    expect(texts[1]).toBe('(no output)')
  })
})

describe('a search that finds nothing', () => {
  const files = { 'src/a.txt': 'hay\n' }

  test('is an answer, not a failure', async () => {
    const commands = [
      'grep needle src/a.txt',
      'cat src/a.txt | grep -E "pin|needle"',
      'grep -r needle src 2>&1',
      'grep pin\\|needle src/a.txt',
      `grep "say \\"a;b\\"" src/a.txt`,
      'cd src && grep needle a.txt',
    ]
    const { results } = await runSteps(commands, { files })
    expect(results.map(({ isError }) => isError)).toEqual(commands.map(() => false))
  })

  test('does not excuse another failure', async () => {
    const commands = ['grep needle missing', 'grep -q hay src/a.txt; false', 'false && grep hay src/a.txt']
    const { results } = await runSteps(commands, { files })
    expect(results.map(({ isError }) => isError)).toEqual([true, true, true])
  })
})

describe('nothing waits for a person', () => {
  test('standard input is empty', async () => {
    const { texts } = await runSteps(['cat; read -r line; echo "read gave $?"'])
    expect(texts).toEqual(['read gave 1'])
  })

  needs('git')('git opens no editor', async () => {
    const conflict = `git init -q -b main . && git config user.name t && git config user.email t@example.com
      git config core.editor 'touch editor-ran; sleep 60; :'
      commit() { echo $1 > f; git add f; git commit -qm $1; }
      commit base; git checkout -qb side; commit side; git checkout -q main; commit main
      git checkout -q side; git rebase main; echo both > f; git add f`
    const { results } = await runSteps([
      conflict,
      bash('git rebase --continue', { timeout: 10_000 }),
      bash('echo more > f; git commit -a', { timeout: 10_000 }),
      'git log --format=%s; ls',
    ])
    expect(results.slice(1)).toMatchObject([
      { isError: false, text: expect.stringContaining('Successfully rebased') },
      { isError: true, text: expect.stringContaining('empty commit message') },
      { text: 'side\nmain\nbase\nf' },
    ])
  })
})
