// Prints the path of the project's own Bun, installing the dependencies first if need be.
import { answer, ensureDependencies, findBun } from '../bin/toolchain.mjs'

answer(() => {
  ensureDependencies()
  return findBun()
})
