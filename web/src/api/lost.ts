// A write whose reply is lost may have been carried out.

import { ApiError } from "./client";
import { pause } from "./events";

/** Before each further try, in milliseconds. */
const PAUSES = [500, 2_000];

export class UnknownOutcome extends Error {
  /** `refusal` is the answer to a repeat, and may have been caused by the first call. */
  constructor(readonly refusal?: ApiError) {
    super("its reply was lost");
  }
}

const isRefusal = (error: unknown): error is ApiError =>
  error instanceof ApiError && error.status > 0 && (error.status < 500 || error.code === "unavailable");

/** Repeats a call until a reply comes. Only for calls that do nothing twice, such as those with an idempotency key. */
export async function insisting<T>(call: () => Promise<T>, wasLost = false): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (isRefusal(error)) throw wasLost || tries > 0 ? new UnknownOutcome(error) : error;
      const rest = PAUSES[tries];
      if (rest === undefined) throw new UnknownOutcome();
      await pause(rest);
    }
  }
}
