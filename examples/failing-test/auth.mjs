const SESSION_MINUTES = 30

/** Times are milliseconds since 1970. */
export function createSession(user, now) {
  return { user, expiresAt: now + SESSION_MINUTES * 1000 }
}

export function isValid(session, now) {
  return now < session.expiresAt
}
