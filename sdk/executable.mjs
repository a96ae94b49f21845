/** Finds the package's own executable, which the launcher compiles on first use. */
import { execFile } from 'node:child_process'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** @param {string} path */
async function isScript(path) {
  const file = await open(path)
  try {
    const { buffer } = await file.read(Buffer.alloc(2), 0, 2, 0)
    return buffer.toString() === '#!'
  } finally {
    await file.close()
  }
}

/** @returns {Promise<string>} */
export async function ownExecutable() {
  const root = fileURLToPath(new URL('..', import.meta.url))
  const command = join(root, 'bin/latigo')
  if (!(await isScript(command))) return command
  // bin/latigo would need Node on the PATH. And Bun would load the .env and bunfig.toml of any other folder.
  return new Promise((resolve, reject) =>
    execFile(process.execPath, [join(root, 'bin/launch.mjs')], { cwd: root }, (error, stdout, stderr) =>
      error ? reject(new Error(stderr.trim() || error.message)) : resolve(stdout.trimEnd()),
    ),
  )
}
