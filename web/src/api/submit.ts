import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRef } from "react";
import { useNavigate } from "react-router";

import { requestLink } from "../links";
import { api, body } from "./client";
import type { Request, RequestBody } from "./types";

export interface Submission {
  body: RequestBody;
  /** The request that it amends. */
  amends?: string;
  /** The version of what it changes, as that was shown. */
  ifMatch?: string;
}

/** Submits or amends, and goes to the request's page. */
export function useSubmit() {
  const [client, navigate] = [useQueryClient(), useNavigate()];
  const keys = useRef(new Map<string, string>());

  function send({ body: sent, amends, ifMatch }: Submission): Promise<Request> {
    const header = { "If-Match": ifMatch };
    if (amends)
      return body(api.PATCH("/v1/requests/{id}", { params: { path: { id: amends }, header }, body: sent }));
    // One key for each body, so that a second click after a lost answer makes no second request.
    const text = JSON.stringify(sent);
    const key = keys.current.get(text) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    keys.current.set(text, key);
    return body(
      api.POST("/v1/requests", { params: { header: { ...header, "Idempotency-Key": key } }, body: sent }),
    );
  }

  return useMutation({
    mutationFn: send,
    async onSuccess(request) {
      keys.current.clear();
      client.setQueryData(["request", request.id], request);
      await navigate(requestLink(request.id));
    },
  });
}
