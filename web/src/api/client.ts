import createClient from "openapi-fetch";

import { root } from "../links";
import { bearer, endSession } from "../session/session";
import type { paths } from "../../generated/schema";
import { parseExactly } from "./exact";
import type { Fault, Problem } from "./types";

/** A refusal by the service. The status is 0 when no answer came. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status = 0,
    readonly faults: Fault[] = [],
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Whether asking again would get the same answer. */
export const isFinal = (error: unknown) =>
  error instanceof ApiError && error.status >= 400 && error.status < 500 && error.status !== 429;

/** A call on a dead connection must end, since a page's next refresh waits for it. */
const LONGEST_CALL = 60_000;

function fetchInTime(request: Request) {
  if (request.url.endsWith("/v1/events")) return fetch(request);
  return fetch(request, { signal: AbortSignal.any([request.signal, AbortSignal.timeout(LONGEST_CALL)]) });
}

export const api = createClient<paths>({ baseUrl: root.href, fetch: fetchInTime });

api.use({
  async onRequest({ request }) {
    const token = await bearer();
    if (token) request.headers.set("Authorization", `Bearer ${token}`);
    return request;
  },
  async onResponse({ request, response }) {
    if (response.ok) return;
    // A proxy answers in its own words.
    const problem = (await response.json().catch(() => null)) as Partial<Problem> | null;
    const detail = problem?.detail ?? `the service answered with status ${response.status}`;
    const sent = request.headers.get("Authorization")?.slice("Bearer ".length);
    if (response.status === 401) endSession(sent, detail);
    throw new ApiError(detail, response.status, problem?.errors, problem?.code);
  },
  onError: ({ request }) =>
    request.signal.aborted ? undefined : new ApiError("the service does not answer"),
});

/** The body of a reply. A refusal has been thrown before it gets here. */
export async function body<T>(call: Promise<{ data?: T }>): Promise<T> {
  const { data } = await call;
  if (data === undefined) throw new ApiError("the service sent an empty answer");
  return data;
}

/** The same for a reply that holds manifests, whose numbers must not be rounded. Call with `parseAs: "text"`. */
export const exactBody = async <T>(call: Promise<{ data?: string }>) => parseExactly(await body(call)) as T;
