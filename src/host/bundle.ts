import { packageFile } from './app'

/** One of the package's scripts or style sheets, with all that it imports, for a browser. */
export async function bundle(path: string): Promise<string> {
  const { outputs } = await Bun.build({
    entrypoints: [packageFile(path)],
    target: 'browser',
    minify: true,
    // Stated here, since a tsconfig.json under node_modules is not read.
    jsx: { runtime: 'automatic', importSource: 'preact', development: false },
  })
  return (await Promise.all(outputs.map((output) => output.text()))).join('')
}
