// A plugin's adapter for the toy service, which is a WebSocket with a call and its answer in each direction.
export async function adapter(host) {
  const { url, limit = 2000, isPlain = false, paceMs = 0 } = host.options
  const socket = new WebSocket(url)
  const waiting = new Map()
  const call = (method, ...args) =>
    new Promise((resolve, reject) => {
      const number = crypto.randomUUID()
      waiting.set(number, ({ value, error }) => (error ? reject(Object.assign(new Error(), error)) : resolve(value)))
      socket.send(JSON.stringify({ number, method, args }))
    })
  const fetched = ({ name, size }) => ({
    name,
    size,
    fetch: async () => Buffer.from(await call('fetch', name), 'base64'),
  })
  const methods = {
    ...host,
    receive: (message) => host.receive({ ...message, attachments: message.attachments?.map(fetched) }),
  }
  socket.onmessage = async ({ data }) => {
    const { number, method, args, ...answer } = JSON.parse(data)
    if (!method) return waiting.get(number)(answer)
    const outcome = await Promise.resolve(methods[method](...args)).then(
      (value) => ({ value }),
      ({ message }) => ({ error: { message } }),
    )
    socket.send(JSON.stringify({ number, ...outcome }))
  }
  await new Promise((resolve, reject) => {
    socket.onopen = resolve
    socket.onerror = () => reject(new Error(`${url} with ${host.options.token} does not answer`))
  })
  socket.onclose = () => host.fail(new Error('the socket closed'))
  return {
    fits: (text) => text.length <= limit,
    paceMs: () => paceMs,
    send: (place, message) => call('send', place, message),
    stop: () => socket.close(),
    ...(!isPlain && {
      edit: (place, id, message) => call('edit', place, id, message),
      sendFile: (place, { name, bytes }) => call('send', place, { name, file: Buffer.from(bytes).toString() }),
    }),
  }
}
