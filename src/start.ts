import { version } from '../package.json'

/** Picks a surface, and loads only that. */
export async function start(args: string[], managedFolders: readonly string[]): Promise<void> {
  // Scripts ask for the version before every run.
  if (args.length === 1 && (args[0] === '--version' || args[0] === '-v')) console.log(`${version} (Latigo)`)
  else process.exit(await (await import('./cli')).main(args, managedFolders))
}
