/** Word for the owner that something has gone wrong. */
import type { Gateway } from './ports'

const REPEAT_AFTER_MS = 3600_000

export const alerter =
  (gatewayOf: () => Gateway): Gateway['alert'] =>
  (text) => {
    const { store, bus, outbox, conversations, warn } = gatewayOf()
    warn(text)
    store.atomically(() => {
      const now = Date.now()
      if (store.query('SELECT 1 FROM alerts WHERE text = ? AND time > ?', text, now - REPEAT_AFTER_MS).length > 0)
        return
      store.query('INSERT INTO alerts VALUES (?, ?)', text, now)
      for (const address of conversations.ownersAddresses())
        outbox.post(crypto.randomUUID(), address, { text, isAlert: true })
      bus.tell({ type: 'alert', text })
    })
  }
