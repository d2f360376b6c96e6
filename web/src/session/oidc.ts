// The authorization code flow with PKCE, as a public client. If the issuer wants a client secret, the
// service stands in for its token endpoint and adds it.

import { OidcClient, type SigninResponse, WebStorageStateStore } from "oidc-client-ts";

import type { Issuer } from "../api/types";
import { root } from "../links";
import type { Credentials, Renewal } from "./session";

const KEY = "claimdesk.issuer";

function clientOf(issuer: Issuer) {
  return new OidcClient({
    authority: issuer.issuer,
    client_id: issuer.clientId,
    redirect_uri: new URL("signed-in", root).href,
    scope: issuer.scopes.join(" "),
    // Auth0 gives a JWT only to a client that names the audience. Others ignore this.
    extraQueryParams: usesIdToken(issuer) ? {} : { audience: issuer.audience },
    metadataSeed: issuer.tokenEndpoint ? { token_endpoint: new URL(issuer.tokenEndpoint, root).href } : {},
    stateStore: new WebStorageStateStore({ store: sessionStorage }),
    requestTimeoutInSeconds: 15,
  });
}

/** An ID token's audience is the client. Any other audience is that of an access token. */
const usesIdToken = (issuer: Issuer) => issuer.audience === issuer.clientId;

/** Leaves for the issuer. The sign-in comes back to `page`. */
export async function begin(issuer: Issuer, page: string) {
  const { url } = await clientOf(issuer).createSigninRequest({ state: page });
  sessionStorage.setItem(KEY, JSON.stringify(issuer));
  location.assign(url);
}

export async function finish() {
  const issuer = JSON.parse(sessionStorage.getItem(KEY) ?? "null") as Issuer | null;
  if (!issuer) throw new Error("no sign-in was begun in this tab");
  sessionStorage.removeItem(KEY);
  const response = await clientOf(issuer).processSigninResponse(location.href);
  const page = typeof response.userState === "string" ? response.userState : "/";
  return { credentials: credentialsOf(issuer, response), page };
}

export async function renew({ issuer, refreshToken, scope }: Renewal) {
  const profile = { sub: "", iss: issuer.issuer, aud: issuer.clientId, exp: 0, iat: 0 };
  const state = { refresh_token: refreshToken, session_state: null, scope, profile };
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- The library exports only the type.
  return credentialsOf(issuer, await clientOf(issuer).useRefreshToken({ state }), refreshToken);
}

function credentialsOf(issuer: Issuer, response: SigninResponse, oldRefreshToken?: string): Credentials {
  const token = usesIdToken(issuer) ? response.id_token : response.access_token;
  if (!token) throw new Error("the issuer gave no ID token");
  const refreshToken = response.refresh_token ?? oldRefreshToken;
  const expiry = usesIdToken(issuer) ? response.profile.exp : response.expires_at;
  return {
    token,
    renewal:
      refreshToken && expiry
        ? { issuer, refreshToken, scope: response.scope, expiresAt: expiry * 1000 }
        : undefined,
  };
}
