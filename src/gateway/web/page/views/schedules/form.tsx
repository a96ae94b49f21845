import { useAction } from '../../net/hooks'
import { request } from '../../net/request'
import { AgentChoice } from '../../parts/agent-choice'
import { Dialog, Problem } from '../../parts/basics'

/** A field that is left empty is not sent, and so gets the gateway's default. */
function wishIn(form: HTMLFormElement) {
  const { dailyBudgetUsd, ...texts } = Object.fromEntries([...new FormData(form)].filter(([, value]) => value))
  return { ...texts, ...(dailyBudgetUsd && { dailyBudgetUsd: Number(dailyBudgetUsd) }) }
}

export function ScheduleForm({ onClose }: { onClose(): void }) {
  const action = useAction()
  return (
    <Dialog title="New schedule" onClose={onClose}>
      <form
        class="fields"
        onSubmit={(event) => {
          event.preventDefault()
          const wish = wishIn(event.currentTarget)
          void action.run(() => request('POST', '/api/schedules', wish).then(onClose))
        }}
      >
        <label class="wide">
          Prompt <textarea name="prompt" rows={3} required />
        </label>
        <label>
          Cron line <input name="cron" placeholder="0 9 * * 1-5" autocapitalize="off" required />
        </label>
        <label>
          Time zone <input name="timeZone" defaultValue={Intl.DateTimeFormat().resolvedOptions().timeZone} />
        </label>
        <AgentChoice />
        <label>
          Name (optional) <input name="name" />
        </label>
        <label>
          Deliver to (optional) <input name="deliverTo" placeholder="ACCOUNT:CHAT or a URL" autocapitalize="off" />
        </label>
        <label>
          Dollars a day (optional) <input name="dailyBudgetUsd" type="number" min="0" step="any" />
        </label>
        <div class="wide stack">
          <Problem text={action.problem} />
          <div class="row ends">
            <button type="button" onClick={onClose}>
              Cancel
            </button>
            <button type="submit" class="primary" aria-disabled={action.isBusy}>
              Add
            </button>
          </div>
        </div>
      </form>
    </Dialog>
  )
}
