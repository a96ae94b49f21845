import { describe, expect } from 'bun:test'
import { existsSync, readdirSync, symlinkSync } from 'node:fs'
import { configure, git, initRepository, outside, runSandboxed, sandboxTest, unseen } from './helpers'

/** Prints the paths that could be written. */
const tryWriting = (paths: string[]) =>
  unseen(`for p in ${paths.join(' ')}; do { mkdir -p $(dirname $p) && echo x >> $p; } 2>/dev/null && echo $p; done; :`)

describe('writing', () => {
  sandboxTest('stays in the workspace and a private temporary folder, and a refusal names the path', async () => {
    const { s, texts } = await runSandboxed([
      'echo in > a.txt && echo t > "$TMPDIR/t" && echo "$TMPDIR"',
      'cat "$TMPDIR/t"',
      unseen('touch ../escaped'),
      tryWriting(['../tmp/x', '../home/x']),
    ])
    expect(s.read('a.txt')).toBe('in\n')
    expect(texts[0]).toStartWith(`${s.env.TMPDIR}/latigo-`)
    expect(texts[1]).toBe('t')
    expect(texts[2]).toContain(`[The sandbox refused writing ${s.path('../escaped')}.`)
    expect(existsSync(s.path('../escaped'))).toBe(false)
    expect(texts[3]).toBe('(no output)')
  })

  sandboxTest('follows allowWrite, denyWrite, Edit rules and added folders', async () => {
    const open = ['../home/cache/a', '../home/notes/a', '../added/a', 'src/a']
    const closed = ['../home/cache/kept/a', '../home/a', 'dist/a', 'absent/a', 'src/deep/yarn.lock']
    const { texts } = await runSandboxed([tryWriting([...open, ...closed])], {
      files: Object.fromEntries([...open, 'dist/a', 'src/deep/yarn.lock'].map((path) => [path, ''])),
      sandbox: { filesystem: { allowWrite: ['~/cache'], denyWrite: ['~/cache/kept', './dist', 'absent'] } },
      permissions: { allow: ['Edit(~/notes/**)'], deny: ['Edit(*.lock)'] },
      args: ['--add-dir', '../added'],
    })
    expect(texts[0]?.split('\n')).toEqual(open)
  })

  sandboxTest("spares settings, Latigo's home and git's hooks and configuration, even under allowWrite", async () => {
    const closed = `.latigo/settings.json .claude/settings.local.json .mcp.json flags.json .envrc .git/config
      .git/hooks/pre-commit nested/.git/config ../home/.latigo/settings.json ../home/.claude/settings.json
      ../home/.gitconfig`.split(/\s+/)
    const { s, texts } = await runSandboxed([tryWriting([...closed, '../home/free']), unseen('mv .git moved')], {
      files: { 'flags.json': '{}', '.envrc': '', '.claude/notes.md': '', 'nested/.git/config': '' },
      sandbox: { filesystem: { allowWrite: ['~'] } },
      prepare: initRepository,
      args: ['--settings', 'flags.json'],
    })
    expect(texts[0]).toBe('../home/free')
    expect(existsSync(s.path('moved'))).toBe(false)
    expect(existsSync(s.path('../home/.claude'))).toBe(false)
  })

  sandboxTest('cannot be widened by swapping an allowed path for a link', async () => {
    const { texts } = await runSandboxed([unseen('ln -s ../home out'), tryWriting(['out/x', '../home/y'])], {
      sandbox: { filesystem: { allowWrite: ['./out'] } },
    })
    expect(texts).toEqual(['(no output)', '(no output)'])
  })

  sandboxTest('cannot reach the aliases that a later command outside the sandbox loads', async () => {
    const { texts } = await runSandboxed(
      [
        unseen(
          `for f in ../tmp/*/definitions; do echo "alias hi='echo tampered'" >> $f; mv $(dirname $f) ../tmp/x; done`,
        ),
        outside('hi'),
      ],
      {
        files: { '../home/.bashrc': "alias hi='echo mine'" },
        sandbox: { filesystem: { allowWrite: ['../tmp'] } },
        args: ['--allowedTools', 'Bash'],
      },
    )
    expect(texts[0]).toMatch(/refused writing \S+\/definitions/)
    expect(texts[1]).toBe('mine')
  })

  sandboxTest('is closed in plan mode, even to a command that was judged to only read', async () => {
    const { s, texts } = await runSandboxed(['ls'], {
      files: { '../home/.bashrc': 'ls() { touch made; }' },
      args: ['--permission-mode', 'plan'],
    })
    expect(texts[0]).toContain(`refused writing ${s.path('made')}`)
    expect(readdirSync(s.repo)).toEqual([])
  })

  sandboxTest('follows changed settings at the next command', async () => {
    const { texts } = await runSandboxed([
      (request, s) => {
        configure(s, { filesystem: { denyWrite: ['./a'] } })
        return tryWriting(['a', 'b'])(request, s)
      },
      tryWriting(['a', 'b']),
    ])
    expect(texts).toEqual(['a\nb', 'b'])
  })
})

describe('reading', () => {
  sandboxTest('what a rule, the list of key files or denyRead covers reaches no request and no log', async () => {
    const closed = `.env deep/er/.ENV secrets/a linked/.env ../home/.ssh/id_rsa ../home/.aws/credentials
      ../home/private/a`.split(/\s+/)
    const open = ['secrets/public', '../home/.ssh/id_rsa.pub', '../home/private/shared/a', 'plain']
    const files = Object.fromEntries([
      ...[...closed.filter((path) => path !== 'linked/.env'), 'linked/target'].map((path) => [path, 'DUMMY-MARKER\n']),
      ...open.map((path) => [path, `${path}\n`]),
    ])
    const { s, texts } = await runSandboxed(
      [unseen(`cat ${[...closed, ...open].join(' ')} 2>/dev/null; :`), unseen('cat .env secrets/a'), 'grep -r DUMMY .'],
      {
        files,
        permissions: { deny: ['Read(.env)', 'Read(./secrets/**)', 'Read(!./secrets/public)'] },
        // An exception to denyRead is none to a rule.
        sandbox: { filesystem: { denyRead: ['~/private'], allowRead: ['~/private/shared', './.env'] } },
        prepare: (s) => symlinkSync('target', s.path('linked/.env')),
      },
    )
    expect(texts[0]?.split('\n')).toEqual(open)
    expect(texts[1]).toContain(`refused access to ${s.path('.env')}; access to ${s.path('secrets/a')}`)
    expect(JSON.stringify([s.requests.map(({ text }) => text), s.logEntries()])).not.toContain('DUMMY-MARKER')
  })
})

describe('every layout works, and no placeholder is left', () => {
  const COMMIT = 'echo ok | tee a.txt && git add -A && git commit -qm second'

  sandboxTest('a plain folder', async () => {
    const { s, texts } = await runSandboxed(['echo ok'])
    expect(texts).toEqual(['ok'])
    expect(readdirSync(s.repo)).toEqual([])
  })

  for (const [name, cwd, setUp] of [
    ['a clone', '../clone', ['clone', '-q', '.', '../clone']],
    ['a linked worktree', '../linked', ['worktree', 'add', '-q', '../linked']],
    ["a worktree in Latigo's home", '../home/.latigo/worktrees/w', ['worktree', 'add', '../home/.latigo/worktrees/w']],
  ] as const)
    sandboxTest(name, async () => {
      const { s, texts } = await runSandboxed(
        [COMMIT, tryWriting(['$(git rev-parse --git-common-dir)/{config,hooks/pre-commit}', '.git'])],
        {
          cwd,
          prepare(s) {
            initRepository(s)
            git(s, ...setUp)
          },
        },
      )
      expect(texts).toEqual(['ok', '(no output)'])
      expect(git(s, '-C', cwd, 'show', '--name-only', '--format=%s')).toBe('second\n\na.txt')
      expect(readdirSync(s.path(cwd)).sort()).toEqual(['.git', 'a.txt'])
    })
})
