/** Claude on Amazon Bedrock. */
import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk'
import { isOn, variable } from '../../core/env'
import type { Provider } from '../../core/model'
import type { Connection } from '../endpoint'
import { awsRegion } from '../profiles'
import { clientOptions, cloudFailure, type Diagnosis, exportVariables, sendThrough } from './cloud'
import { type Platform, providerOn } from './messages'

export { requestEncoder } from './request'

const SKIP_AUTH = 'CLAUDE_CODE_SKIP_BEDROCK_AUTH'
/** Keys are handed to the client instead. */
const READ_BY_AWS = /^AWS_(?!ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN)/

function accessKeys({ env }: Connection) {
  const [awsAccessKey, awsSecretKey] = [variable(env, 'AWS_ACCESS_KEY_ID'), variable(env, 'AWS_SECRET_ACCESS_KEY')]
  const awsSessionToken = variable(env, 'AWS_SESSION_TOKEN')
  return awsAccessKey && awsSecretKey ? { awsAccessKey, awsSecretKey, awsSessionToken } : undefined
}

/** By where the credentials come from, in the SDK's order. */
function howToLogIn(connection: Connection): string {
  const { env, endpoint } = connection
  const profile = variable(env, 'AWS_PROFILE')
  if (isOn(env, SKIP_AUTH))
    return `${SKIP_AUTH} is on, so nothing was signed. Unset it, or put the gateway's login in ANTHROPIC_CUSTOM_HEADERS.`
  if (endpoint.apiKey) return `Check the key in ${endpoint.keySource}: Bedrock's keys expire.`
  if (accessKeys(connection)) return 'Check or renew AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN.'
  if (profile) return `Run aws sso login --profile ${profile}, or check that profile in your AWS files.`
  return 'Run aws sso login or aws configure, or set AWS_PROFILE, or run latigo auth login bedrock with a Bedrock API key.'
}

function diagnoses(connection: Connection): Diagnosis[] {
  const { model, env } = connection
  const region = `${awsRegion(env)} (AWS_REGION)`
  return [
    [
      /^429 |throttlingException|Too many (tokens|requests)/i,
      'rate_limit',
      `If this goes on, raise the model's quota for ${region} in AWS Service Quotas.`,
    ],
    [/serviceQuotaExceeded/i, 'quota', `Raise the model's quota for ${region} in AWS Service Quotas.`],
    [
      /access to the model|model access|not authorized to perform|use case details|aws-marketplace/i,
      'not_found',
      `Enable "${model.name}" in the Bedrock console for ${region}, and allow your role bedrock:InvokeModel and bedrock:InvokeModelWithResponseStream on it.`,
    ],
    [
      /^404 |model identifier is invalid|on-demand throughput/i,
      'not_found',
      `Check the model name "${model.name}": aws bedrock list-inference-profiles lists those of ${region}.`,
    ],
    [/^40[13] |accessDenied|expiredToken|authentication_error|permission_error/i, 'auth', howToLogIn(connection)],
  ]
}

export function connect(connection: Connection): Provider {
  const { env, endpoint } = connection
  const open: Platform['open'] = () => {
    exportVariables(env, READ_BY_AWS)
    const keys = accessKeys(connection)
    const options = {
      ...clientOptions(connection),
      awsRegion: awsRegion(env),
      apiKey: endpoint.apiKey ?? null,
      skipAuth: isOn(env, SKIP_AUTH),
    }
    return sendThrough(keys ? new AnthropicBedrock({ ...options, ...keys }) : new AnthropicBedrock(options))
  }
  const cloud = { vendor: 'AWS', howToLogIn: howToLogIn(connection), diagnoses: diagnoses(connection) }
  return providerOn({ open, failureOf: (error) => cloudFailure(error, cloud, connection) }, connection)
}
