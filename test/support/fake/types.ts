import type { IncomingHttpHeaders } from 'node:http'

export type ProtocolName = 'anthropic' | 'chat' | 'responses' | 'gemini' | 'bedrock' | 'vertex'

export type Call = {
  name: string
  input?: unknown
  /** The arguments exactly as they go on the wire, for broken or empty JSON. */
  rawInput?: string
  /** Minted when left out. */
  id?: string | null
  /** Chat only. The call's position when left out; null sends no index. */
  index?: number | null
  /** Chat only. Some compatible servers send an object where OpenAI sends a string. */
  argumentsAsObject?: boolean
}

/** A place in a reply at which a fault strikes. `start` is right after the headers; `mid_call` is in the last call. */
export type Point = 'start' | 'first_delta' | 'first_call' | 'mid_call' | 'all_calls'

/** `input` counts only the tokens that were neither read from the cache nor written to it. */
export type Usage = { input: number; output: number; cacheRead: number; cacheWrite: number }

export type Failure = { status: number; message?: string; type?: string; code?: string }

export type Step = Partial<Failure> & {
  /** A string is one delta; an array is one delta per item. */
  text?: string | string[]
  thinking?: string
  /** Anthropic only. The thinking comes as an opaque block. */
  redacted?: boolean
  calls?: Call[]
  stop?: string
  /** Replaces the simulated usage; counts left out are zero. On Chat, null reports no usage at all. */
  usage?: Partial<Usage> | null
  reasoningField?: 'reasoning_content' | 'reasoning'

  headers?: Record<string, string>
  /** With `status`: a raw body in place of the vendor's error shape. */
  body?: string

  /** Resets the socket. For this fault and the next three, `true` means after the first delta. */
  cut?: true | Point
  /** Ends the response cleanly, with no terminal event. */
  close?: true | Point
  stall?: true | Point
  streamError?: true | Point | (Partial<Failure> & { at?: Point })
  /** Sends the terminal event and leaves the response open. */
  holdOpen?: boolean
  pause?: { after: Point; until: Promise<unknown> }
  /** Sends only keep-alives for this many milliseconds after the first delta, then carries on. */
  pings?: number
  delayMs?: number
  chunkBytes?: number
  crlf?: boolean
  unknownEvents?: boolean

  repeat?: boolean
  optional?: boolean
  breaksPrefix?: boolean
}

export type ScriptStep = Step | (((request: ModelRequest) => Step | Promise<Step>) & Pick<Step, 'optional'>)

/** A client cannot know these limits beforehand, so going over one is refused but is no violation. */
export type ServerOptions = {
  /** The context window, in tokens. */
  window?: number
  maxImages?: number
  maxOutput?: number
  /** Accepts requests without credentials, as local servers do. */
  keyless?: boolean
  /** Answers a request that is no model's, such as for a list of models, with JSON. Undefined is a 404. */
  lookUp?: (lookUp: LookUp) => unknown
  /**
   * Scripts for children, whose requests come in any order. A request takes the script whose key stands last in its
   * `text`, which holds no call's input, or else the main one.
   */
  threads?: Record<string, ScriptStep[]>
  /** The clock by which the prompt cache expires, in milliseconds. */
  now?: () => number
}

export type LookUp = { method: string; path: string; body: any; headers: IncomingHttpHeaders }

export type Image = { mediaType: string; data: string; width: number; height: number }
export type ToolResult = { id: string; text: string; isError: boolean; images: Image[] }

/** What a request says, in the same form on every protocol. */
export type Conversation = {
  /** The tool results after the last assistant message. */
  results: ToolResult[]
  /** The user's text after the last assistant message. */
  userText: string
  /** The text of every message and result, without the system prompt. */
  text: string
  system: string
  toolNames: string[]
  images: Image[]
}

export type ModelRequest = Conversation & {
  protocol: ProtocolName
  /** With its query. */
  path: string
  body: any
  headers: IncomingHttpHeaders
  bytes: number
  /** Its key in `threads`. */
  thread?: string | undefined
  /** When it arrived, by `performance.now()`. */
  at: number
  /** The serial number of its TCP connection. */
  connection: number
  /** Whether that connection has closed since. */
  readonly closed: boolean
  /** The status and the usage that it was answered with. */
  status?: number
  usage?: Usage
}

export type Violation = { rule: string; message: string }

export type Incoming = { path: string; body: any; headers: IncomingHttpHeaders; bytes: number; options: ServerOptions }

/** Returns what is wrong with a request, if anything is. A bare message stands for a 400. */
export type Rule = (request: Incoming) => string | Failure | false | undefined

/** One unit of a prompt, in the order that a model reads it: a tool, a system block or a content block. */
export type Piece = {
  path: string
  /** Its bytes, without cache marks. */
  json: string
  tokens: number
  marked: boolean
  /** Neighbours with the same `run` take one position in the cache's lookback. */
  run?: string
  /** Set on text that the next request may append to. */
  openText?: string
}

/** Part of a response body, and the points that have been reached once it is sent. `continues` is the rest of an event. */
export type Frame = { data: string; points?: Point[]; continues?: true }

export type Answer = { step: Step; body: any; usage: Usage; serial: number }

export type Protocol = {
  name: ProtocolName
  path: RegExp
  /** For a protocol whose path says what others put in the body, such as `model` and `stream`. */
  bodyOf?(sent: any, path: string): any
  /** Checked in order, so a rule may rely on the ones before it. */
  rules: Record<string, Rule>
  /** What the vendor would answer with a 200, although the client has lost something by it. */
  silentFaults?(body: any): string[]
  pieces(body: any): Piece[]
  conversation(body: any): Conversation
  overflow(tokens: number, window: number): Failure
  errorBody(failure: Failure): object
  errorHeaders?(failure: Failure): Record<string, string>
  /** For a stream that is not sent as the text of its events. */
  framing?: { contentType: string; encode(events: string): Buffer }
  message(answer: Answer): object
  stream(answer: Answer): Frame[]
  streamError(failure: Failure): string
  overloadedStatus: number
  ping: string
  unknownEvent: string
}
