// These scripts go to the pure decision function, and must never be run.
import { expect, test } from 'bun:test'
import { USER_MODES } from '../../../src/core/permission'
import { bash, policyFor } from '../policy'
import { expectVerdict, lines } from './table'

const CATASTROPHES = lines`
  rm -rf /
  rm -fr /*
  rm -r -f --no-preserve-root //
  /bin/rm --recursive /usr
  rm -rf /bin/
  rm -rf /w/../etc
  rm -rf ~
  rm -rf ~/*
  rm -rf "$HOME"
  rm -rf \${HOME}/
  rm -rf build ..
  cd / && rm -rf *
  cd && rm -rf .
  sudo rm -rf /
  sudo -i rm -rf /
  bash -c 'rm -rf ~'
  echo $(rm -rf /)
  find / -delete
  find ~ -type f -delete
  chmod -R 777 /
  chown -R me /etc
  mkfs.ext4 /dev/sda1
  wipefs -a /dev/nvme0n1
  diskutil eraseDisk APFS x disk0
  dd if=/dev/zero of=/dev/sda
  cat x > /dev/sda`

test.each([...USER_MODES])('a catastrophe is refused in %s mode, whatever allows it', (mode) => {
  const policy = policyFor({ mode, allow: ['Bash', 'Bash(rm *)'] })
  expectVerdict(policy, 'deny', CATASTROPHES)
  expect(CATASTROPHES.filter((script) => !bash(policy, script).reason.includes('refused in every mode'))).toEqual([])
})

test('a near miss is not refused', () =>
  expectVerdict(
    policyFor({ mode: 'bypassPermissions' }),
    'allow',
    lines`
    rm -rf build node_modules
    rm -rf ./*
    rm -rf /tmp/x
    rm -rf ~/.cache/x
    rm -rf /var/tmp/x/*
    rm -rf '~'
    rm -f ~/x
    echo rm -rf /
    git commit -m 'rm -rf /'
    find ~ -name '*.pyc' -delete
    chmod -R u+w ~
    chmod 755 /opt
    mkfs.ext4 disk.img
    dd if=/dev/sda of=disk.img
    dd if=/dev/zero of=/dev/null`,
  ))
