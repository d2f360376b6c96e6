// Who is signed in, in this tab. A token is kept in sessionStorage, so it goes with the tab.

import { useSyncExternalStore } from "react";

import type { Issuer } from "../api/types";
import { dropDrafts } from "./drafts";

const KEY = "claimdesk.session";
/** A token is renewed this long before it expires, in milliseconds. */
const MARGIN = 30_000;

export interface Credentials {
  token: string;
  /** Set when the issuer gave a refresh token. */
  renewal?: Renewal;
}

export interface Renewal {
  issuer: Issuer;
  refreshToken: string;
  scope?: string;
  expiresAt: number;
}

interface State {
  credentials?: Credentials;
  /** Counts sign-ins and sign-outs, but not renewals. */
  generation: number;
  /** Why the last session ended, unless its user ended it. */
  ending?: string;
}

let state: State = { generation: 0, credentials: stored() };
let renewing: Promise<void> | undefined;
const watchers = new Set<() => void>();

function stored() {
  const text = sessionStorage.getItem(KEY);
  return text ? (JSON.parse(text) as Credentials) : undefined;
}

function set(next: State) {
  state = next;
  if (next.credentials) sessionStorage.setItem(KEY, JSON.stringify(next.credentials));
  else sessionStorage.removeItem(KEY);
  watchers.forEach((notify) => notify());
}

export const signIn = (credentials: Credentials) => set({ credentials, generation: state.generation + 1 });

export function signOut() {
  dropDrafts();
  set({ generation: state.generation + 1 });
}

/** Signs out because the service refused `token`, unless another has taken its place meanwhile. */
export function endSession(token: string | undefined, ending: string) {
  if (token && token === state.credentials?.token) set({ generation: state.generation + 1, ending });
}

export async function bearer() {
  const old = state.credentials;
  const renewal = old?.renewal;
  if (renewal && renewal.expiresAt - Date.now() < MARGIN) {
    // One at a time, since an issuer may take a refresh token only once.
    renewing ??= import("./oidc")
      .then(({ renew }) => renew(renewal))
      .then((credentials) => {
        if (state.credentials === old) set({ ...state, credentials });
      })
      // The old token serves until the service refuses it.
      .catch(() => undefined)
      .finally(() => (renewing = undefined));
    await renewing;
  }
  return state.credentials?.token;
}

function subscribe(notify: () => void) {
  watchers.add(notify);
  return () => watchers.delete(notify);
}

export const useSession = () => useSyncExternalStore(subscribe, () => state);
