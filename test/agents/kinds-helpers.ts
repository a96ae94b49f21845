export const OK = { text: 'ok' }
/** For the first step of another session. */
export const ANEW = { breaksPrefix: true }
export const ALL = '--dangerously-skip-permissions'
export const MINE = '../home/.latigo/agents'

/** An agent's file. `more` are lines of its header. */
export const agentFile = (name: string, more = '', prompt = `You are ${name}.`) =>
  `---\nname: ${name}\ndescription: does ${name} work\n${more && `${more}\n`}---\n${prompt}\n`

export const mine = (name: string, more = '', prompt?: string) => ({
  [`${MINE}/${name}.md`]: agentFile(name, more, prompt),
})

/** A header's line for hooks that leave a file behind. */
export const touching = (event: string, file: string) =>
  `hooks:\n  ${event}:\n    - hooks:\n        - type: command\n          command: touch ${file}`
