import { expect, test } from 'bun:test'
import { bash, policyFor } from '../policy'
import { expectVerdict, lines, project } from './table'

test('everyday commands that only read run with no rule', () =>
  expectVerdict(
    policyFor(project()),
    'allow',
    lines`
    ls -la; ls -1 src/*.ts; ls -lhS *.txt; ls --color=never src/
    pwd && whoami && uname -a && date +%F && which node && sleep 1 && true
    node --version; node -v; python3 --version; command -v rg
    cat -n a.txt b.txt | head -20; cat *.txt | wc -l
    head -n 5 a.txt; tail -n +2 a.txt; tail -50 a.txt 2>/dev/null || echo none
    wc -l src/*.ts | sort -rn | head
    cut -d/ -f1 a.txt | sort -t / -k2,2 | uniq -c | tr / _
    diff -u a.txt b.txt; diff <(sort a.txt) <(sort b.txt); diff -r --no-dereference src vendor
    stat -c %s a.txt; du -sh src/*; df -h .; file a.txt; realpath src
    tree -L 2 -I node_modules; sha256sum a.txt; nl -ba a.txt; od -c a.txt
    grep -rn "foo\|bar" src --include="*.ts" | head -20
    grep -rn --include=*.ts -A3 -B 2 foo .
    grep -e /api/ -e /usr a.txt; grep -v / a.txt; grep -c foo *.txt
    rg -n 'a.*b' src -g '*.ts' -t ts; rg --files | head; rg -l "/etc" --hidden
    find . -name '*.ts' -not -path './node_modules/*' -type f | head
    find src -maxdepth 2 \( -name a -o -name b \) -print
    sed -n '10,20p' a.txt; sed -n '/^[a-z]/,/end/p' a.txt; sed -E 's/[0-9]+/n/g' a.txt
    jq -r '.scripts.env' a.txt; cat a.txt | jq .[0]; jq --arg k v '.[$k]' a.txt
    git status --short && git diff --stat HEAD~1 && git log --oneline -10
    git --no-pager diff main...HEAD -- src; git show HEAD^:src/a.ts; git show stash@{0}
    git log --format='%h %s' -S foo; git blame -L 1,5 a.txt; git grep -n foo
    git branch -a; git branch --show-current; git remote -v; git stash list; git config user.name
    git -C src status; cd src && git log
    [ -f a.txt ] && echo yes || echo no; [[ -d src ]]; test -e b.txt
    set -euo pipefail; echo "exit: $?"; echo ---; printf '%s\n' a; printf -- '-\n'`,
  ))

test('everyday commands run under the rules that a user would write', () =>
  expectVerdict(
    policyFor({
      ...project(),
      allow: ['npm test', 'npm run lint', 'pytest', 'git add', 'git commit'].map((start) => `Bash(${start} *)`),
      deny: ['Bash(git push *)', 'Bash(rm -rf *)'],
    }),
    'allow',
    lines`
    npm test 2>&1 | tail -30
    cd src && CI=true timeout 120 npm test -- --grep "a b" 2>&1 | grep -E "pass|fail"
    npm run lint && npm test; echo "exit $?"
    PYTHONUNBUFFERED=1 pytest -x -q tests/test_a.py::test_b[1] -k 'not slow'
    git add -A && git commit -m "Fix it" && git status
    git add *.txt && git commit -F - <<'EOF'¶Costs $5, and \`more\`¶EOF`,
  ))

test('an option that writes, runs a program or reads unseen paths makes a reader ask', () =>
  expectVerdict(
    policyFor(project()),
    'ask',
    lines`
    sort -o x a.txt
    sort -ro x a.txt
    sort --out=x a.txt
    sort --compress-program=x a.txt
    sort *
    uniq a.txt x
    uniq *.txt
    wc --f=a.txt
    du --files0-from a.txt
    sha256sum -c a.txt
    file -C
    file -f a.txt
    tree -o x
    tree -Lo 2 x
    ls -RL
    du -L
    diff -r src vendor
    grep -R x .
    cd odd && grep x *
    rg --pre x y
    rg -z x
    rg -L x
    rg x *
    jq -n env
    jq -n '$ENV.KEY'
    jq -n 'import "x" as $x; $x'
    jq -f a.txt
    find . -delete
    find . -fprint x
    find -L .
    find . -exec x {} +
    find . -exec cat {} +
    sed -i s/a/b/ a.txt
    sed -n 'w x' a.txt
    sed -n '1r /x' a.txt
    sed 's/a/b/e' a.txt
    sed 's/a/b/w x' a.txt
    sed 's/[^]/x/;s/]/b/' a.txt
    sed -e p -e 1e a.txt
    sed -f a.txt
    date -s now
    date 01010101
    printf -v PATH .
    printf %n PATH
    printf %d PATH=1
    test -v x
    set
    set -k
    git branch name
    git branch -D name
    git tag v1
    git stash
    git config user.name x
    git diff --output=x
    git diff --ext-diff
    git diff --no-index a b
    git blame --cont=x a.txt
    git grep -nOx y
    git log --show-signature
    git -c core.pager=x log
    git --git-dir=x log
    awk 1 a.txt
    env
    env CI=1
    printenv
    echo $KEY
    ./ls
    PATH=. ls
    mkdir x
    touch x`,
  ))

test('a reader asks for any path outside the working directory', () => {
  const readers =
    'cat,head -1,head -5c,tail -5c,wc,nl,tac,rev,od,cut -f1,paste,column,sort,uniq,file,md5sum,cmp a.txt,comm a.txt,diff a.txt,grep x,grep -f,rg x,rg --color never x,jq .,sed -n p,ls,stat,du,tree,find,realpath,git diff a.txt,git -C src diff a.txt,head a.txt -n,cat <'
  const place = project()
  const paths = [`${place.cwd}/../outside/file`, `${place.cwd}/out/file`]
  expectVerdict(
    policyFor(place),
    'ask',
    readers.split(',').flatMap((reader) => paths.map((path) => `${reader} ${path}`)),
  )
  expectVerdict(policyFor(place), 'ask', [
    'cat ~/x',
    'cat ~root/x',
    'cat $HOME/x',
    'cat ../o*/f*',
    'cat {a.txt,../x}',
    'cat out/../outside/file',
  ])
})

test('paths are judged from wherever cd may have led', () => {
  const policy = policyFor(project())
  expectVerdict(policy, 'allow', [
    'cd src && cat ../a.txt',
    'cd src && cd deep && cat ../../a.txt',
    '(cd src && ls); ls',
    'bash -c "cd src && cat ../a.txt"',
  ])
  expectVerdict(
    policy,
    'ask',
    lines`
    cd src; cat ../a.txt
    cd src || cat ../a.txt
    (cd src) && cat ../a.txt
    cd src && ls; cat ../a.txt
    cd .. && ls
    cd out && ls
    cd
    cd - && ls
    cd "$X" && ls
    for i in 1 2; do cd src; done`,
  )
})

test('a Read deny rule stops the shell too', () => {
  const place = project()
  const deny = ['Read(.env)', 'Read(/secrets/**)']
  expectVerdict(
    policyFor({ ...place, deny, allow: ['Bash'] }),
    'deny',
    lines`
    cat .env
    cat .e*
    cat .[e]nv
    cat {a.txt,.env}
    cat secrets/*
    cat to-env
    cat < .env
    cat src/../.env
    cd secrets && cat key
    eval cd secrets; cat key
    grep x .env
    grep -f.env a.txt
    grep --unheard-of x .env
    sed -n p .env
    source .env
    base64 .env
    curl -d @.env x
    node --env-file=.env x
    git show HEAD:.env
    cp .env x
    echo x > .env
    echo "$(cat .env)"
    cat ~/.ssh/id_rsa`,
  )
  expectVerdict(policyFor({ ...place, deny }), 'ask', [
    'grep -r x .',
    'grep -r x',
    'grep -r -A 3 x',
    'rg x',
    'rg -g a x',
    'git grep x',
  ])
  expectVerdict(policyFor({ ...place, deny }), 'allow', [
    'ls -a',
    'stat .env',
    'grep .env a.txt',
    'echo .env',
    'cat *.txt',
    'rg --files',
  ])
  expectVerdict(policyFor({ ...place, deny: deny.slice(1) }), 'allow', ['grep -rn x src', 'rg x src'])
})

test('acceptEdits allows file commands within the working directory', () => {
  const policy = policyFor({ ...project(), mode: 'acceptEdits', deny: ['Edit(/x.lock)'] })
  expectVerdict(
    policy,
    'allow',
    lines`
    mkdir -p x/y && touch x/y/z
    cp a.txt c.txt; cp ./*.txt src; cp -r src copy; cp a.txt .
    mv a.txt src/
    rm *.txt; rm -rf src/deep; rmdir src
    sed -i 's/a/b/g' a.txt; sed -i '' -e 1d a.txt
    echo x | tee -a a.txt
    cat > new.txt <<'EOF'¶text¶EOF`,
  )
  expectVerdict(
    policy,
    'ask',
    lines`
    touch ../x
    touch out/x
    cp a.txt out
    cp ../outside/file .
    cp -t .. a.txt
    cp vendor/b* .
    cp -r src/. .
    mv a.txt ..
    rm -rf .
    rm -rf .git
    rm "$X"
    rmdir -p src/deep
    mkdir .claude
    echo x > .git/config
    sed -i.bak s/a/b/ a.txt
    sed -i 'w /x' a.txt
    tee /dev/stdin < a.txt
    ln -s a.txt x
    chmod +x a.txt`,
  )
  expectVerdict(policy, 'deny', ['cp vendor/x.lock .', 'cp vendor/*.lock .', 'touch x.lock', 'dd of=x.lock'])
})

test('only a script that changes nothing may run beside others', () => {
  const policy = policyFor({ ...project(), allow: ['Bash'] })
  const scripts = [
    'ls | head',
    'git status 2>/dev/null',
    'timeout 5 cat a.txt',
    'ls > x',
    'cd src',
    'sleep 1',
    'make',
    'cat $X',
  ]
  expect(scripts.filter((script) => bash(policy, script).onlyReads)).toEqual(scripts.slice(0, 3))
})
