import type { PathGuard } from '../../core/permission'
import type { SessionOptions } from '../../runtime'

/** Adds a guard to those that the session has. Of two objections, a denial wins. */
export const guarded = (options: SessionOptions, guard: PathGuard): SessionOptions => ({
  ...options,
  guard(...use) {
    const earlier = options.guard?.(...use)
    return earlier?.verdict === 'deny' ? earlier : (guard(...use) ?? earlier)
  },
})
