/** Which key does what, and where. The names are those of Claude Code's `keybindings.json`. */
import { listOf } from '../../core/text'

const DEFAULTS = {
  Global: {
    'ctrl+c': 'app:interrupt',
    'ctrl+d': 'app:exit',
    'ctrl+l': 'app:redraw',
    'ctrl+o': 'app:toggleTranscript',
    'ctrl+t': 'app:toggleTodos',
    'ctrl+z': 'app:suspend',
    'ctrl+r': 'history:search',
    'alt+a': 'task:list',
  },
  Chat: {
    enter: 'chat:submit',
    'shift+enter': 'chat:newline',
    'alt+enter': 'chat:newline',
    'ctrl+j': 'chat:newline',
    escape: 'chat:cancel',
    'shift+tab': 'chat:cycleMode',
    'alt+p': 'chat:modelPicker',
    'ctrl+g': 'chat:externalEditor',
    'ctrl+x ctrl+e': 'chat:externalEditor',
    'ctrl+v': 'chat:imagePaste',
    'ctrl+s': 'chat:stash',
    'ctrl+-': 'chat:undo',
    up: 'history:previous',
    'ctrl+p': 'history:previous',
    down: 'history:next',
    'ctrl+n': 'history:next',
  },
  Task: { 'ctrl+b': 'task:background' },
  Autocomplete: {
    tab: 'autocomplete:accept',
    escape: 'autocomplete:dismiss',
    up: 'autocomplete:previous',
    'ctrl+p': 'autocomplete:previous',
    down: 'autocomplete:next',
    'ctrl+n': 'autocomplete:next',
  },
  HistorySearch: {
    'ctrl+r': 'historySearch:next',
    tab: 'historySearch:accept',
    escape: 'historySearch:cancel',
    'ctrl+c': 'historySearch:cancel',
    'ctrl+g': 'historySearch:cancel',
    enter: 'historySearch:execute',
  },
  Confirmation: {
    enter: 'confirm:yes',
    escape: 'confirm:no',
    up: 'confirm:previous',
    down: 'confirm:next',
    tab: 'confirm:nextField',
  },
  Select: {
    enter: 'select:accept',
    escape: 'select:cancel',
    up: 'select:previous',
    'ctrl+p': 'select:previous',
    down: 'select:next',
    'ctrl+n': 'select:next',
    tab: 'confirm:nextField',
  },
  Transcript: { escape: 'transcript:exit', 'ctrl+c': 'transcript:exit' },
} as const

export type Context = keyof typeof DEFAULTS
type Known = { [Name in Context]: (typeof DEFAULTS)[Name][keyof (typeof DEFAULTS)[Name]] }[Context]
export type Action = Known | `command:${string}`

export interface Binding {
  file: string
  context: string
  /** One key, or a chord of two with a space between them. */
  keys: string
  /** Null takes the key's action away. */
  action: string | null
}

export interface Keymap {
  /** `chord` means that the key began one. */
  resolve(name: string, contexts: readonly Context[]): Action | 'chord' | undefined
  /** For hints, so that they stay true whatever the user has bound. */
  keyFor(action: Action): string
}

const MODIFIERS = ['ctrl', 'alt', 'shift', 'super']
const NAMED = /^(.|f\d\d?|enter|escape|tab|space|backspace|delete|insert|home|end|up|down|left|right|pageup|pagedown)$/u

const SYNONYMS = new Map(
  Object.entries({
    control: 'ctrl',
    meta: 'alt',
    opt: 'alt',
    option: 'alt',
    cmd: 'super',
    command: 'super',
    esc: 'escape',
    return: 'enter',
    del: 'delete',
  }),
)

const partsOf = (key: string) => key.split(/\+(?=.)/)

/** One spelling for each key. */
export function canonical(key: string): string {
  if (/^[A-Z]$/.test(key)) return `shift+${key.toLowerCase()}`
  const parts = partsOf(key.toLowerCase()).map((part) => SYNONYMS.get(part) ?? part)
  const base = parts.pop()
  const name = [...parts.sort((a, b) => MODIFIERS.indexOf(a) - MODIFIERS.indexOf(b)), base].join('+')
  // Terminals send these as one and the same byte.
  return /^ctrl\+(shift\+)?[-_]$/.test(name) ? 'ctrl+-' : name
}

const isKey = (key: string) =>
  partsOf(key).every((part, at, all) => (at === all.length - 1 ? NAMED.test(part) : MODIFIERS.includes(part)))

const isAction = (name: string): name is Action =>
  name.startsWith('command:') || Object.values(DEFAULTS).some((keys) => Object.values<string>(keys).includes(name))

export function createKeymap(bindings: readonly Binding[], warn: (message: string) => void): Keymap {
  const tables = new Map<string, Map<string, Action | null>>(
    Object.entries(DEFAULTS).map(([context, keys]) => [context, new Map(Object.entries(keys))]),
  )
  /** Returns why it cannot be bound, if it cannot. */
  function bind({ context, keys, action }: Binding): string | undefined {
    const [table, chord] = [tables.get(context), keys.trim().split(/\s+/).map(canonical)]
    if (!table) return `the context ${context} is unknown`
    if (chord.length > 2 || !chord.every(isKey)) return `"${keys}" is not a key or a chord of two`
    if (chord[0] === 'ctrl+c') return 'ctrl+c cannot be changed'
    if (action !== null && !isAction(action)) return `the action ${action} is unknown`
    table.set(chord.join(' '), action)
    return undefined
  }
  for (const [file, own] of Map.groupBy(bindings, ({ file }) => file)) {
    const problems = new Set(own.flatMap((binding) => bind(binding) ?? []))
    if (problems.size > 0) warn(`Some bindings in ${file} have no effect: ${listOf([...problems], 5)}.`)
  }

  let begun = ''
  return {
    resolve(name, contexts) {
      const tried = begun ? [`${begun} ${name}`, name] : [name]
      begun = ''
      for (const keys of tried)
        for (const context of [...contexts, 'Global']) {
          const table = tables.get(context) ?? new Map()
          if (table.entries().some(([chord, action]) => action && chord.startsWith(`${keys} `))) begun = keys
          if (begun) return 'chord'
          if (table.has(keys)) return table.get(keys) ?? undefined
        }
      return undefined
    },
    keyFor(wanted) {
      const [keys] = [...tables.values()].flatMap((table) => [...table]).find(([, action]) => action === wanted) ?? []
      return keys?.replace('escape', 'esc') ?? '(unbound)'
    },
  }
}
