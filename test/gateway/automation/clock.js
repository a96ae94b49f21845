// Preloaded into the daemon. Each of its ticks moves the clock by `step`, until it is `ahead` of the real one.
const { readFileSync, writeFileSync } = require('node:fs')

const [RealDate, realInterval] = [Date, setInterval]
const file = `${process.env.HOME}/clock`
let { ahead: offset } = JSON.parse(readFileSync(file, 'utf8'))

globalThis.Date = class extends RealDate {
  constructor(...given) {
    super(...(given.length > 0 ? given : [RealDate.now() + offset]))
  }
  static now = () => RealDate.now() + offset
  static [Symbol.hasInstance] = (value) => value instanceof RealDate
}

globalThis.setInterval = (tick, ms, ...rest) =>
  ms !== 1000
    ? realInterval(tick, ms, ...rest)
    : realInterval(() => {
        const { ahead, step } = JSON.parse(readFileSync(file, 'utf8'))
        offset = Math.min(ahead, offset + step)
        tick()
        writeFileSync(`${file}-reached`, `${offset} ${RealDate.now()}`)
      }, 3)
