// Prints the path of the compiled executable, building it first if need be.
import { accessSync, constants, mkdirSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, sep } from 'node:path'
import { answer, compile, compileInto, ensureDependencies, isCheckout, root, rootDigest } from './toolchain.mjs'

function isWritable(path) {
  try {
    accessSync(path, constants.W_OK)
    return true
  } catch {
    return false
  }
}

answer(() => {
  ensureDependencies()
  if (!isCheckout && root.split(sep).includes('node_modules') && isWritable(join(root, 'bin'))) {
    // Taking the launcher's place lets every later start skip Node.
    compile(join(root, 'bin/latigo'))
    return join(root, 'bin/latigo')
  }
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'latigo', rootDigest)
  mkdirSync(cache, { recursive: true })
  return compileInto(realpathSync(cache))
})
