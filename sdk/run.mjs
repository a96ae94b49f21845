/** One query's life: start Latigo, feed it, hand on its messages, and see it gone. */
/** @import { Options, Prompt, SDKMessage } from './types/index.mjs' */
/** @import { Connection } from './connection.mjs' */
/** @import { News } from './wire.mjs' */
import { setImmediate as nextTick } from 'node:timers/promises'
import { callbacksOf } from './callbacks.mjs'
import { connect } from './connection.mjs'
import { ownExecutable } from './executable.mjs'
import { argumentsOf, configurationOf } from './options.mjs'
import { frameOf, promptsIn } from './prompts.mjs'

/**
 * Throws if the options are wrong, and starts nothing until it is used.
 * @param {Prompt | AsyncIterable<Prompt>} prompt
 * @param {Options} options
 */
export function openRun(prompt, options) {
  const args = argumentsOf(options)
  const { declared, serve } = callbacksOf(options)
  const initialize = { subtype: 'initialize', ...configurationOf(options), ...declared }
  const { signal } = options
  /** @type {SDKMessage[]} */
  const inbox = []
  /** @type {Promise<Connection> | undefined} */
  let started
  /** @type {Connection | undefined} */
  let connection
  /** @type {Awaited<Connection['exited']> | undefined} */
  let exit
  /** @type {{ error: unknown } | undefined} */
  let failure
  let isStopped = false
  let hasStarted = false
  let isFed = false
  /** Results cannot be counted: a prompt may join a turn, and a child's report may start one. */
  let isBusy = false
  let wake = () => {}

  function stop() {
    isStopped = true
    signal?.removeEventListener('abort', abort)
    connection?.stop()
    wake()
  }

  /** @param {unknown} error */
  function fail(error) {
    if (!isStopped) failure = { error }
    stop()
  }

  function abort() {
    inbox.length = 0
    fail(signal?.reason)
  }

  /** @param {News} news */
  function receive(news) {
    if (news.type === 'system' && news.subtype === 'session_state_changed') isBusy = news.state !== 'idle'
    else if (!isStopped) inbox.push(news)
    wake()
  }

  async function launch() {
    signal?.throwIfAborted()
    if (!isStopped) signal?.addEventListener('abort', abort)
    const executable = options.pathToLatigoExecutable ?? (await ownExecutable())
    if (isStopped) throw failure?.error ?? new Error('The query has ended.')
    connection = connect(executable, args, options, { serve, receive, fail })
    connection.exited.then((how) => {
      exit = how
      wake()
    })
    // No prompt goes out until the hooks that guard it are in place.
    await connection.request(initialize)
    hasStarted = true
    return connection
  }

  function start() {
    started ??= launch().catch((error) => {
      // The result of a run that could not start only repeats the error.
      inbox.length = 0
      fail(error)
      throw error
    })
    return started
  }

  /** @param {ReturnType<typeof promptsIn>} prompts */
  async function feed(prompts) {
    const { send, request } = await start()
    while (!isStopped) {
      const next = await prompts.next()
      if (next.done || isStopped) break
      await send(frameOf(next.value, options.verbatimPrompts))
    }
    // Lines take effect in order, so by any reply the last prompt has made Latigo busy. If it has died, its exit says so.
    await request({ subtype: 'get_binary_version' }).catch(() => {})
    isFed = true
    wake()
  }

  async function close() {
    stop()
    await started?.catch(() => {})
    await connection?.exited
  }

  /** @returns {AsyncGenerator<SDKMessage, void>} */
  async function* messages() {
    const prompts = promptsIn(prompt)
    let hasEndedInput = false
    let hasFailedTurn = false
    feed(prompts).catch(fail)
    try {
      await start().catch(fail)
      while (!isStopped || failure) {
        const message = inbox.shift()
        if (message) {
          if (message.type === 'result') hasFailedTurn ||= message.is_error
          yield message
        } else if (failure) throw failure.error
        else if (exit) {
          // A turn that failed has said so in its result.
          if (hasEndedInput && (exit.code === 0 || (exit.code === 1 && hasFailedTurn))) return
          throw exit.error
        } else {
          // Not before: answers need the input, and so does a program that rewinds on seeing the last result.
          if (isFed && !isBusy && !hasEndedInput) {
            hasEndedInput = true
            connection?.end()
          }
          await new Promise((resolve) => {
            wake = () => resolve(undefined)
          })
        }
      }
    } finally {
      // Not awaited, since it queues behind a prompt that may never come.
      Promise.resolve(prompts.return?.()).catch(() => {})
      await close()
    }
  }

  /** @param {object} request */
  async function request(request) {
    if (isStopped) throw new Error('The query has ended.')
    return (await start()).request(request)
  }

  return {
    messages: messages(),
    close,
    request,
    async interrupt() {
      // The first prompt waits for the start too, and must go out ahead of what is meant to stop it.
      if (!hasStarted && !isStopped) await start().then(() => nextTick())
      await request({ subtype: 'interrupt' })
    },
  }
}
