/** One operation of the HTTP API. The server, its checks and the OpenAPI description are all made from these. */
import type * as z from 'zod/mini'
import type { Principal, Scope } from './access'

export interface Route<Query = unknown, Body = unknown, Reply = unknown> {
  method: 'GET' | 'POST' | 'DELETE'
  /** Under `/api`, with `:name` for a parameter. */
  path: string
  summary: string
  needs: Scope
  query?: z.ZodMiniType<Query>
  body?: z.ZodMiniType<Body>
  reply: z.ZodMiniType<Reply>
  /** Of a success, if not 200. */
  status?: 201 | 202
  /** A `UserError` is a 400, and undefined a 404. */
  handle(request: {
    who: Principal
    params: Record<string, string>
    query: Query
    body: Body
  }): NoInfer<Reply> | undefined | Promise<NoInfer<Reply> | undefined>
}

export const route = <Query, Body, Reply>(given: Route<Query, Body, Reply>): Route => given

/** Takes `POST /hooks/NAME`, which proves itself by a signature. The server has capped the body's size and time. */
export type HookReceiver = (name: string, headers: Headers, body: Uint8Array) => Response | Promise<Response>
