/** Signs in, and starts the page. Its address can give it a ticket and a view, but never a host to talk to. */
import { render } from 'preact'
import { messageOf } from '../../../core/errors'
import { App, SignedOut } from './app'
import { isSignedOut, request } from './net/request'

const ticketInAddress = () => new URLSearchParams(location.hash.slice(1)).get('ticket')

async function start(): Promise<void> {
  const ticket = ticketInAddress()
  if (ticket !== null) history.replaceState(null, '', '/')
  const problem = ticket ? await request('POST', '/sign-in', { ticket }).then(() => undefined, messageOf) : undefined
  // A spent link is no fault in a browser that is signed in already.
  const isOut = await request('GET', '/api/me').then(() => false, isSignedOut)
  render(isOut ? <SignedOut problem={problem} /> : <App />, document.getElementById('app') as HTMLElement)
}

// A link that is pasted over this page changes only the fragment, which loads nothing.
addEventListener('hashchange', () => ticketInAddress() !== null && location.reload())
void start()
