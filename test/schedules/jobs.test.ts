import { expect, test } from 'bun:test'
import { openJobs, storeInMemory } from '../../src/jobs/store'

const HOUR = 3600_000
const iso = (time: number) => `${new Date(time).toISOString().slice(5, 16)}Z`

/** When a job fires, for a scheduler that looks every five minutes. */
function firings(wish: object, from: string, hours: number) {
  const jobs = openJobs(storeInMemory())
  const start = Date.parse(from)
  jobs.add({ cron: '', prompt: 'go', timeZone: 'America/New_York', ...wish }, null, start)
  const times: string[] = []
  for (let now = start; now <= start + hours * HOUR; now += 300_000)
    for (const job of jobs.due(now)) {
      times.push(iso(now))
      jobs.advance(job, now)
    }
  return times
}

test.each([
  ['keeps its hour when the clocks change', '0 9 * * *', '2027-03-13T00:00Z', ['03-13T14:00Z', '03-14T13:00Z']],
  ['runs after an hour that is left out', '30 2 * * *', '2027-03-14T00:00Z', ['03-14T07:00Z', '03-15T06:30Z']],
  ['runs once in an hour that comes twice', '30 1 * * *', '2027-11-07T00:00Z', ['11-07T05:30Z', '11-08T06:30Z']],
  ['does so with a list of hours too', '30 1,5 7 11 *', '2027-11-07T00:00Z', ['11-07T05:30Z', '11-07T10:30Z']],
  ['takes one time in its own zone', '2027-07-01T09:30', '2027-07-01T00:00Z', ['07-01T13:30Z']],
  ['takes one time with a space', '2027-07-01 09:30', '2027-07-01T00:00Z', ['07-01T13:30Z']],
  ['takes one time with an offset', '2027-07-01T09:30:00+02:00', '2027-07-01T00:00Z', ['07-01T07:30Z']],
  ['takes an interval', '@every 20h30m', '2027-07-01T00:00Z', ['07-01T20:30Z', '07-02T17:00Z']],
  ['takes tabs and names', ' 0\t9  * * fri ', '2027-07-01T00:00Z', ['07-02T13:00Z']],
])('a job %s', (_, cron, from, expected) => expect(firings({ cron }, from, 48)).toEqual(expected))

test('an hourly job runs in both of the hours that share a name', () => {
  expect(firings({ cron: '30 * * * *' }, '2027-11-07T05:00Z', 3)).toEqual([
    '11-07T05:30Z',
    '11-07T06:30Z',
    '11-07T07:30Z',
  ])
})

test('a job that is not recurring runs at its next match only', () => {
  expect(firings({ cron: '@hourly', isRecurring: false }, '2027-07-01T00:10Z', 5)).toEqual(['07-01T01:00Z'])
})

test('a month of missed times is due once', () => {
  const jobs = openJobs(storeInMemory())
  const job = jobs.add({ cron: '* * * * *', prompt: 'go' }, null, Date.parse('2027-01-01T00:00Z'))
  const now = Date.parse('2027-02-01T00:00:30Z')
  expect(jobs.due(now)).toEqual([job])
  jobs.advance(job, now)
  expect(jobs.due(now)).toEqual([])
  expect(iso(jobs.get(job.id)!.next!)).toBe('02-01T00:01Z')
})

test.each([
  [{ cron: '61 * * * *' }, /minute.*61/],
  [{ cron: '* * * *' }, /5 fields .* has 4/],
  [{ cron: '* * * * * *' }, /5 fields .* has 6/],
  [{ cron: '' }, /has 0/],
  [{ cron: '*/0 * * * *' }, /stepping/],
  [{ cron: '0 0 30 2 *' }, /no time in the future/],
  [{ cron: '2020-01-01T00:00' }, /no time in the future/],
  [{ cron: '2027-02-30T09:00' }, /not valid/],
  [{ cron: '9:30' }, /"30 9 \* \* \*"/],
  [{ cron: '@every 0s' }, /an interval is from 1s/],
  [{ cron: '@every 1.5h' }, /an interval is from 1s/],
  [{ cron: '@reboot' }, /not valid/],
  [{ cron: '1,'.repeat(500) }, /longer than 300/],
  [{ timeZone: 'Mars/Olympus' }, /"Mars\/Olympus" is not a time zone/],
  [{ timeZone: '' }, /not a time zone/],
  [{ prompt: ' \n' }, /prompt is empty/],
  [{ prompt: 'x'.repeat(20_001) }, /limit is 20000/],
])('bad input %# is refused with its cause', (wish, cause) => {
  const jobs = openJobs(storeInMemory())
  expect(() => jobs.add({ cron: '@daily', prompt: 'go', ...wish }, null, Date.parse('2027-01-01'))).toThrow(cause)
  expect(jobs.all()).toEqual([])
})
