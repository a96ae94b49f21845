/** What the terminal may have to ask before its first prompt. Usually that is nothing, and little is loaded. */
export type { ModelChoice } from './choices'
export { type FirstRun, type FirstRunAnswers, finishFirstRun, firstRun, needsKey } from './first-run'
export { type TrustQuestion, trustQuestion } from './trust'
