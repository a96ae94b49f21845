import { version } from '../package.json'

const args = process.argv.slice(2)

// Scripts ask for the version before every run, so it loads nothing else.
if (args.length === 1 && (args[0] === '--version' || args[0] === '-v')) console.log(`${version} (Latigo)`)
else process.exit(await (await import('./cli')).main(args))
