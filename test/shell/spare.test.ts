// The first command gets a new shell, and later ones a shell that was started ahead.
import { expect } from 'bun:test'
import { execFileSync } from 'node:child_process'
import { death, inEachShell, runSteps } from './helpers'

const LOOK = `
pwd; cat; echo "seconds $((SECONDS < 2))"; env | grep -v '^LATIGO_RUN_' | sort
(: <&9) 2>/dev/null && echo 'a descriptor is open'
(cd - >/dev/null 2>&1; pwd); no-such-program; printf '%s\\n' '한글 \\ "$x"'
`

const sparesOf = (latigo: string) =>
  execFileSync('pgrep', ['-P', latigo.trim(), '-f', '__latigo_start'], { encoding: 'utf8' }).trim().split('\n')

inEachShell('a later command finds all as the first did', async (shell) => {
  const afterWait = () => Bun.sleep(2100).then(() => LOOK)
  const { s, texts } = await runSteps([LOOK, afterWait], {
    home: { [`.${shell}rc`]: 'chpwd() { echo hook; }; read() { echo mine; }; alias builtin=false exec=false' },
    env: { SHELL: shell },
  })
  expect(texts[0]).toStartWith(`${s.repo}\nseconds 1\n`)
  expect(texts[1]).toBe(texts[0])
})

inEachShell('a command runs in the shell that was waiting, or in a new one if that was killed', async (shell) => {
  let [latigo, waiting] = ['', '']
  const { s, texts } = await runSteps(
    [
      'echo $LATIGO_PID',
      ({ results }) => {
        latigo = results[0].text
        ;[waiting] = sparesOf(latigo)
        return 'echo $$'
      },
      async () => {
        const pid = Number(sparesOf(latigo)[0])
        process.kill(pid, 'SIGKILL')
        await death(pid)
        return 'echo once >> ran'
      },
    ],
    { env: { SHELL: shell } },
  )
  expect(texts[1]).toBe(waiting)
  expect(s.read('ran')).toBe('once\n')
})
