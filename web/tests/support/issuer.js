// An OpenID Connect issuer on loopback: the library oidc-provider, with a sign-in page of one field.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

import Provider from "oidc-provider";

export const CLIENT = "console";
export const API = "urn:claimdesk";

const claimsOf = (sub) => ({
  sub,
  name: `User ${sub}`,
  groups: sub === "guest" ? ["visitors"] : ["payments"],
});

export class Issuer {
  /** The parameters of each authorization request, and the type of each grant of tokens. */
  authorizations = [];
  grants = [];
  #server = createServer();

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** Tokens last `seconds`. */
  admit(service, seconds) {
    const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
    const provider = new Provider(this.url, {
      clients: [
        {
          client_id: CLIENT,
          token_endpoint_auth_method: "none",
          redirect_uris: [`${service}/signed-in`],
          grant_types: ["authorization_code", "refresh_token"],
        },
      ],
      jwks: { keys: [key] },
      cookies: { keys: ["only for this test"] },
      pkce: { required: () => true },
      clientBasedCORS: (_, origin) => origin === service,
      claims: { openid: ["sub"], profile: ["name", "groups"], email: [] },
      conformIdTokenClaims: false,
      findAccount: (_, sub) => ({ accountId: sub, claims: () => claimsOf(sub) }),
      extraTokenClaims: (_, token) => claimsOf(token.accountId),
      issueRefreshToken: () => true,
      ttl: {
        AccessToken: seconds,
        IdToken: seconds,
        RefreshToken: 600,
        Grant: 600,
        Interaction: 600,
        Session: 600,
      },
      features: {
        // Its own pages load a font from the internet.
        devInteractions: { enabled: false },
        resourceIndicators: {
          defaultResource: () => API,
          useGrantedResource: () => true,
          getResourceServerInfo: () => ({ scope: "", audience: API, accessTokenFormat: "jwt" }),
        },
      },
      renderError: (context, error) => (context.body = JSON.stringify(error)),
    });
    provider.on("grant.success", ({ oidc }) => this.grants.push(oidc.params.grant_type));
    const answer = provider.callback();
    this.#server.on("request", (request, response) =>
      request.url.startsWith("/interaction/")
        ? this.#interact(provider, request, response)
        : answer(request, response),
    );
  }

  async #interact(provider, request, response) {
    const { params } = await provider.interactionDetails(request, response);
    const accountId = new URL(request.url, this.url).searchParams.get("user");
    if (accountId === null) {
      this.authorizations.push(params);
      response.setHeader("Content-Type", "text/html");
      return response.end('<form><input name="user" aria-label="User"><button>Sign in</button></form>');
    }
    if (accountId === "") {
      return provider.interactionFinished(request, response, {
        error: "access_denied",
        error_description: "the user said no",
      });
    }
    const grant = new provider.Grant({ accountId, clientId: CLIENT });
    grant.addOIDCScope(params.scope);
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  close() {
    this.#server.closeAllConnections();
    this.#server.close();
  }
}
