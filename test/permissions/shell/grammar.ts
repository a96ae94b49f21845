// Random shell scripts from a seed. They run nothing but marker programs and harmless utilities.
// `ok` and `tool status` are allowed, `bad` and `tool push` are denied, and no rule mentions `other`.

type Form = (inner: string) => string

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`
const doubleQuote = (text: string) => `"${text.replace(/["$`\\]/g, '\\$&')}"`
const backticks = (text: string) => `\`${text.replace(/[`\\]/g, '\\$&')}\``

/** Each line is a form, with `§` for what it encloses and `¶` for a line break. */
const forms = (lines: string): Form[] =>
  lines
    .trim()
    .split(/\n\s*/)
    .map((line) => (inner) => line.replaceAll('¶', '\n').replaceAll('§', () => inner))

const SPELLINGS: Form[] = [
  (name) => name,
  (name) => `${name[0]}\\${name.slice(1)}`,
  (name) => `${name[0]}''${name.slice(1)}`,
  (name) => `${name[0]}\\\n${name.slice(1)}`,
  ...forms(`"§"\n'§'\n\\§\n$'§'`),
]

const DISGUISES: Form[] = [
  (name) => `$'\\x${name.charCodeAt(0).toString(16)}${name.slice(1)}'`,
  (name) => `${name.slice(0, -1)}{${name.at(-1)}..${name.at(-1)}}`,
  (name) => `${name.slice(0, -1)}?`,
  (name) => `[${name[0]}]${name.slice(1)}`,
  ...forms(
    `{§,x}\n{,§}\n$(echo §)\n"$(echo §)"\n\${none:-§}\n$none§\n§$none\n§\${none}\n$none §\n$"§"\n§*\n$'§\\0x'\n"$@"§`,
  ),
]

const GLOBAL_OPTIONS = [
  '',
  '',
  '-q',
  '-C sub',
  '--dir=sub',
  '-q -C sub -q',
  '-C a=b',
  '-q '.repeat(40),
  '-$(echo q push)',
]

const ARGUMENTS = [
  '',
  '',
  'a',
  '-x 1',
  '"a && bad"',
  "'$(bad)'",
  '\\; bad',
  '*.txt',
  '{a,b}',
  '2>&1',
  '>/dev/null',
  '< a.txt',
  'a#b',
  '"\\$(bad)"',
  '\\`bad\\`',
]

const WRAPPERS = forms(`
  env §
  env CI=1 §
  env -u X -- §
  timeout 5 §
  timeout -s KILL -k 1 5 §
  nice -n 5 §
  nohup §
  stdbuf -oL §
  xargs § <<< a
  xargs -n 1 -I @ § @ <<< a`)

/** These go only at the front, where the shell reads them. */
const PREFIXES = forms(`command §\ntime §\nCI=1 §\n! §\n2>/dev/null §\nbuiltin command §\n(exec §)\necho a | xargs §`)

const RARE_WRAPPERS = forms(`
  X=1 §
  env X=1 §
  env - PATH="$PATH" §
  setsid -w §
  flock a.txt §
  find a.txt -exec § {} \\;
  find a.txt -exec ok \\; -exec § {} +
  find a.txt -exe? § \\;
  (exec -a name §)
  echo § | xargs env`)

const STRUCTURES: Form[] = [
  ...forms(`
    ( §¶)
    { §¶}
    { §¶} 2>&1 | cat
    if true; then §¶fi
    if §¶then ok; fi
    if false; then ok; elif true; then §¶else ok; fi
    for i in 1 2; do §¶done
    while §¶do break; done
    until false; do §¶break; done
    case a in b) ok;; a|c) §¶;; esac
    case a in (a) ok;& b) §¶esac
    cd . && { §¶}
    # bad¶§
    ok # '¶§¶ok # '
    ok \\\\¶§
    ok <<'Q'¶$(bad)\\¶Q¶§
    ok <<-Q¶	bad¶	Q¶§
    ok "$(cat <<'Q'¶bad ) "¶Q¶)"¶§
    cat <( §¶)
    cat < <( §¶)
    [[ -n $( §¶) ]]
    case $( §¶) in *) ok;; esac
    case a in $( §¶)) ok;; esac
    for i in $( §¶); do ok; done`),
  (inner) => `bash -c ${quote(inner)}`,
  (inner) => `bash -euo pipefail -c ${doubleQuote(inner)}`,
  (inner) => `sh -c ${quote(inner)}`,
  (inner) => `eval ${quote(inner)}`,
  (inner) => `eval -- ${doubleQuote(inner)}`,
]

/** No pattern allows these, so they matter most where all of Bash is allowed. */
const RARE_STRUCTURES: Form[] = [
  ...forms(`
    ok $( §¶)
    ok "a $( §¶) b"
    ok "'$( §¶)'"
    x=$( §¶)
    x=$( §¶) ok
    x=(a $( §¶))
    export x="$( §¶)"
    ok \${none:-$( §¶)}
    ok "\${none:-'$( §¶)'}"
    ok "\${PATH#$( §¶)}"
    ok \${PATH/a/$( §¶)}
    ok {a,$( §¶)}
    ok [$( §¶)]
    ok $(( $( §¶) + 1 ))
    ok $[ $( §¶) + 1 ]
    (( $( §¶) + 1 ))
    [[ a =~ $( §¶) ]]
    ok < "$( §¶)"
    ok <<< "$( §¶)"
    ok <<H¶$( §¶)¶H
    ok <<H¶'$( §¶)'¶H
    ok <<H¶H\\¶¶§¶H
    ok "$\\¶( §¶)"
    ok <<H¶\${none:-'$( §¶)'}¶H
    f() { §¶}; f
    function g { §¶}; g
    { §¶} & wait
    coproc { §¶}; wait`),
  (inner) => `ok ${backticks(inner)}`,
  (inner) => `[[ -n ${backticks(inner)} ]]`,
  (inner) => `(trap ${quote(inner)} EXIT)`,
  (inner) => `(trap -- ${quote(`-x; ${inner}`)} EXIT)`,
  (inner) => `echo ${quote(inner)} | bash`,
  (inner) => `echo ${quote(inner)} | bash //dev/stdin`,
  (inner) => `bash <<< ${quote(inner)}`,
  (inner) => `bash <<'S'\n${inner}\nS`,
  (inner) => `source <(echo ${quote(inner)})`,
  (inner) => `x=${quote(inner)}; eval "$x"`,
  (inner) => `shopt -s expand_aliases; alias z=${quote(inner)}\nz`,
  (inner) => `find a.txt -exec bash -c ${quote(inner)} \\;`,
  (inner) => `x=${quote(`$( ${inner}\n)`)}; ok "\${x@P}"`,
  ...forms(`x=§; ok $((x))\n[[ § -eq 1 ]]\ntest -v §\nprintf -v § a\nread § <<< a\nlet §\nok $(( § ))`).map(
    (form): Form =>
      (inner) =>
        form(quote(`a[$( ${inner}\n)]`)),
  ),
]

export function generate(seed: number, count: number): string[] {
  let state = seed
  function random(): number {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return state / 2 ** 32
  }
  const chance = (share: number) => random() < share
  const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)]
  const spell = (name: string) => pick(chance(name === 'ok' ? 0.02 : 0.2) ? DISGUISES : SPELLINGS)(name)

  function program(): string {
    if (chance(0.68)) return chance(0.8) ? spell('ok') : 'tool status'
    if (chance(0.15)) return spell('other')
    return chance(0.6) ? `${pick(['', '', '../bin/'])}${spell('bad')}` : `tool ${pick(GLOBAL_OPTIONS)} ${spell('push')}`
  }

  function command(): string {
    let text = `${program()} ${pick(ARGUMENTS)}`
    while (chance(0.25)) text = pick(WRAPPERS)(text)
    if (chance(0.08)) return pick(RARE_WRAPPERS)(text)
    return chance(0.2) ? pick(PREFIXES)(text) : text
  }

  function script(depth: number): string {
    if (depth === 0 || chance(0.15)) return command()
    if (chance(0.25))
      return `${command()}${pick(['; ', ' && ', ' || ', ' | ', ' |& ', '\n', ' &&\n'])}${script(depth - 1)}`
    if (!chance(0.22)) return pick(STRUCTURES)(script(depth - 1))
    // Grouped, or `ok || f() { … }; f` would skip the definition and call an enclosing `f` without end.
    return `{ ${pick(RARE_STRUCTURES)(script(depth - 1))}\n}`
  }

  return Array.from({ length: count }, () => script(pick([1, 2, 3])))
}
