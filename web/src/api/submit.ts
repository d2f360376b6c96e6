import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRef } from "react";
import { useNavigate } from "react-router";

import { requestLink } from "../links";
import { api, body } from "./client";
import type { Request, RequestBody } from "./types";

export interface Submission {
  body: RequestBody;
  /** Manifests as YAML, which are then the body. Its action, control plane and reason go beside them. */
  manifests?: string;
  /** The request that it amends. */
  amends?: string;
  /** The version of what it changes, as that was shown. */
  ifMatch?: string;
}

/** The same for a plan and for a submit. */
export function payloadOf({ body: sent, manifests }: Submission) {
  if (manifests === undefined) return { query: {}, content: { body: sent } };
  const { action, controlPlane, reason } = sent;
  return {
    query: {
      action: action ?? undefined,
      controlPlane: controlPlane ?? undefined,
      reason: reason ?? undefined,
    },
    content: {
      body: manifests,
      bodySerializer: () => manifests,
      headers: { "Content-Type": "application/yaml" },
    },
  };
}

/** One key for each body, so that a second click after a lost answer starts nothing twice. */
export function useIdempotencyKeys() {
  const keys = useRef(new Map<string, string>());
  return {
    headerFor(sent: unknown) {
      const text = JSON.stringify(sent);
      const key = keys.current.get(text) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
      keys.current.set(text, key);
      return { "Idempotency-Key": key };
    },
    forget: () => keys.current.clear(),
  };
}

interface Options {
  /** Runs first. Nothing is sent if it throws. */
  check?: () => Promise<void>;
  /** In place of going to the request's page. */
  onSubmitted?: () => Promise<unknown>;
}

/** Submits, reverts or amends, and goes to the request's page. */
export function useSubmit({ check, onSubmitted }: Options = {}) {
  const [client, navigate, keys] = [useQueryClient(), useNavigate(), useIdempotencyKeys()];

  async function send(submission: Submission): Promise<Request> {
    await check?.();
    const { body: sent, manifests, amends, ifMatch } = submission;
    const version = { "If-Match": ifMatch };
    if (amends)
      return body(
        api.PATCH("/v1/requests/{id}", { params: { path: { id: amends }, header: version }, body: sent }),
      );
    const header = { ...version, ...keys.headerFor([sent, manifests]) };
    const { revert: id, reason, confirm } = sent;
    if (id)
      return body(
        api.POST("/v1/requests/{id}/revert", { params: { path: { id }, header }, body: { reason, confirm } }),
      );
    const { query, content } = payloadOf(submission);
    return body(api.POST("/v1/requests", { params: { header, query }, ...content }));
  }

  return useMutation({
    mutationFn: send,
    async onSuccess(request) {
      keys.forget();
      client.setQueryData(["request", request.id], request);
      await (onSubmitted ? onSubmitted() : navigate(requestLink(request.id)));
    },
  });
}
