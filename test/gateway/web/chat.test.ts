import { expect } from 'bun:test'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { call, scenario, until } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'
import { startGateway } from '../helpers'
import { browserTest, button, feedOf, openPage, say, see, standing, tabTo } from './browser'

const ASKING = { agents: { main: { permissionMode: 'default' } } }

browserTest('signs in, runs a task, approves its edit, and undoes and redoes it, all by keyboard', async () => {
  const s = await scenario({
    files: { 'a.txt': 'one\ntwo\n' },
    script: [
      { calls: [call('Read', { file_path: 'a.txt' })] },
      { calls: [call('Edit', { file_path: 'a.txt', old_string: 'two', new_string: 'three' })] },
      { text: 'It says **three** now.' },
    ],
  })
  const g = await startGateway(s, { config: ASKING })
  const page = await openPage(g.link)
  const press = async (target: ReturnType<typeof button>, key?: string) => {
    await tabTo(page, target, key)
    await page.keyboard.press('Enter')
  }
  await standing(page, 'connected')
  expect(page.url()).toBe(`${g.url}/`)
  expect(await page.evaluate(() => document.cookie + localStorage.length + sessionStorage.length)).toBe('00')

  await tabTo(page, page.getByLabel('Message', { exact: true }))
  await page.keyboard.type('Change the word')
  await page.keyboard.press('Enter')
  const approval = page.getByRole('region', { name: 'Approval' })
  await see(approval.locator('.added'), 'three')
  expect(s.read('a.txt')).toBe('one\ntwo\n')
  await press(button(approval, 'Allow'), 'Shift+Tab')
  await see(feedOf(page).locator('strong'), 'three')
  await see(page.getByRole('list', { name: 'Receipt' }), 'Changed 1 file: a.txt')
  await see(feedOf(page).locator('.removed'), 'two')
  await button(page, 'Send').waitFor()

  const dialog = page.getByRole('dialog')
  for (const [direction, before, after] of [
    ['Undo', 'three', 'two'],
    ['Redo', 'two', 'three'],
  ] as const) {
    await press(button(page, direction), 'Shift+Tab')
    await see(dialog.locator('.added'), after)
    expect(s.read('a.txt')).toBe(`one\n${before}\n`)
    await press(button(dialog, direction))
    await dialog.waitFor({ state: 'detached' })
    expect(s.read('a.txt')).toBe(`one\n${after}\n`)
    await page.getByRole('list', { name: 'Receipt' }).waitFor({ state: direction === 'Undo' ? 'detached' : 'visible' })
  }

  await press(button(page, 'Sign out'), 'Shift+Tab')
  await see(page, 'latigo gateway link')
  await page.goto(g.link)
  await see(page.getByRole('alert'), 'That link is used')
})

browserTest("shows a command's progress, and can steer, deny and stop", async () => {
  const s = await scenario({
    script: [
      { calls: [call('Bash', { command: 'echo half$((1+1))way; until [ -e go ]; do sleep 0.05; done' })] },
      { calls: [call('Bash', { command: 'touch never' })] },
      { text: ['I will think', ' for ever'], stall: true },
    ],
  })
  const page = await openPage((await startGateway(s, { config: ASKING })).link)
  await say(page, 'Start')
  await button(page, 'Allow').click()
  await see(feedOf(page), 'half2way')
  await say(page, 'Also be brief')
  await see(page, "Waits for the agent's next step")
  s.write('go', '')
  await see(page.getByRole('region', { name: 'Approval' }), 'touch never')
  await page.getByLabel('What to do instead').fill('Leave it be')
  await button(page, 'Deny').click()
  await see(feedOf(page), 'I will think')
  await button(page, 'Stop').click()
  await see(feedOf(page), 'The turn was interrupted.')
  expect(JSON.stringify(s.requests[1]!.body)).toContain('Also be brief')
  expect(s.requests[2]!.results[0]!.text).toContain('Leave it be')
  expect(existsSync(s.path('never'))).toBe(false)
})

/** A network between the page and the gateway, which is down while it has no port. */
async function openRelay() {
  const sockets = new Set<Socket>()
  let port: number | undefined
  const server = createServer((near) => {
    if (!port) return void near.destroy()
    const far = connect(port, '127.0.0.1')
    near.pipe(far).pipe(near)
    for (const socket of [near, far]) sockets.add(socket.on('error', () => near.destroy()))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  function leadTo(next?: string) {
    port = Number(next)
    for (const socket of sockets) socket.destroy()
  }
  afterThisTest(() => {
    leadTo()
    server.close()
  })
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, leadTo }
}

browserTest('catches up after a lost connection and a restart, and keeps what could not be sent', async () => {
  const gate = Promise.withResolvers<void>()
  const s = await scenario({
    script: [
      {
        text: ['Before,', ' during'],
        calls: [call('Bash', { command: 'true' })],
        pause: { after: 'first_delta', until: gate.promise },
        stall: 'mid_call',
      },
      { text: 'After the restart.' },
      { text: 'Got it.' },
    ],
  })
  const relay = await openRelay()
  const g = await startGateway(s, { config: { origins: [relay.origin] } })
  relay.leadTo(g.port)
  const page = await openPage(g.link)
  await standing(page, 'connected')
  await say(page, 'Talk')
  await see(feedOf(page), 'Before,')

  relay.leadTo()
  await standing(page, 'reconnecting')
  const witness = await g.events()
  gate.resolve()
  await witness.frame(({ event }) => event?.text === ' during')
  await page.getByLabel('Message', { exact: true }).fill('Sent in the dark')
  await button(page, 'Steer').click()
  await see(page.locator('form').getByRole('alert'), 'cannot be reached')
  relay.leadTo(g.port)
  await standing(page, 'connected')
  // No log holds this yet, so only the missed frames can have brought it.
  await see(feedOf(page), /^Before, during$/)

  await g.stop('SIGKILL')
  await standing(page, 'reconnecting')
  await startGateway(s, { args: ['--port', g.port] })
  await see(feedOf(page), 'After the restart.')
  await button(page, 'Send').click()
  await see(feedOf(page), 'Got it.')
  await until(async () => (await feedOf(page).getByText('Sent in the dark').count()) === 1)
  expect(await feedOf(page).getByText('Before,').count()).toBe(0)
})
