/** Claude on Google Vertex AI. */
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk'
import { GoogleAuth, PassThroughClient } from 'google-auth-library'
import { type Env, isOn, variable } from '../../core/env'
import { messageOf } from '../../core/errors'
import type { Failure, Provider } from '../../core/model'
import type { Connection } from '../endpoint'
import { vertexRegion } from '../profiles'
import { clientOptions, cloudFailure, type Diagnosis, exportVariables, sendThrough } from './cloud'
import { type Platform, providerOn } from './messages'

export { requestEncoder } from './request'

const SKIP_AUTH = 'CLAUDE_CODE_SKIP_VERTEX_AUTH'
const PROJECT_VARIABLES = ['ANTHROPIC_VERTEX_PROJECT_ID', 'GOOGLE_CLOUD_PROJECT', 'GCLOUD_PROJECT']
const READ_BY_GOOGLE = /^(GOOGLE_(APPLICATION|CLOUD|EXTERNAL)_|CLOUDSDK_|GCE_METADATA_|METADATA_SERVER_DETECTION$)/
const scopes = 'https://www.googleapis.com/auth/cloud-platform'

const NO_PROJECT: Failure = {
  kind: 'failure',
  type: 'auth',
  message: 'Vertex AI needs a Google Cloud project, and the credentials name none. Set ANTHROPIC_VERTEX_PROJECT_ID.',
}

function howToLogIn(env: Env): string {
  if (isOn(env, SKIP_AUTH))
    return `${SKIP_AUTH} is on, so no token was sent. Unset it, or put the gateway's login in ANTHROPIC_CUSTOM_HEADERS.`
  return variable(env, 'GOOGLE_APPLICATION_CREDENTIALS')
    ? 'Check or renew the file in GOOGLE_APPLICATION_CREDENTIALS.'
    : 'Run gcloud auth application-default login, or name a key file in GOOGLE_APPLICATION_CREDENTIALS.'
}

function diagnoses({ model, env }: Connection): Diagnosis[] {
  const region = `${vertexRegion(env)} (CLOUD_ML_REGION)`
  return [
    [
      /^429 |RESOURCE_EXHAUSTED/,
      'rate_limit',
      `If this goes on, raise the model's quota for ${region} in the Google Cloud console.`,
    ],
    [/^403 .*billing/is, 'quota', 'Enable billing for the project in the Google Cloud console.'],
    [
      /^404 |not servable in region/,
      'not_found',
      `Check the model name "${model.name}", enable it in Model Garden, and see that it is served in ${region}.`,
    ],
    [
      /^403 .*(PERMISSION_DENIED|permission_error)/s,
      'not_found',
      `Check ANTHROPIC_VERTEX_PROJECT_ID. That project needs the Vertex AI API and "${model.name}" enabled, and you need roles/aiplatform.user in it.`,
    ],
    [/^40[13] |authentication_error|permission_error/, 'auth', howToLogIn(env)],
  ]
}

export function connect(connection: Connection): Provider {
  const { env } = connection
  const projectId = PROJECT_VARIABLES.map((name) => variable(env, name)).find(Boolean) ?? null
  const open: Platform['open'] = () => {
    exportVariables(env, READ_BY_GOOGLE)
    // Told the project, the library does not run gcloud to find one.
    const auth = isOn(env, SKIP_AUTH)
      ? { authClient: new PassThroughClient() }
      : { googleAuth: new GoogleAuth({ scopes, ...(projectId && { projectId }) }) }
    return sendThrough(
      new AnthropicVertex({ ...clientOptions(connection), ...auth, region: vertexRegion(env), projectId }),
    )
  }
  const cloud = { vendor: 'Google', howToLogIn: howToLogIn(env), diagnoses: diagnoses(connection) }
  const failureOf = (error: unknown) =>
    messageOf(error).startsWith('No projectId') ? NO_PROJECT : cloudFailure(error, cloud, connection)
  return providerOn({ open, failureOf }, connection)
}
