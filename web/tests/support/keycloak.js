// A realm of its own on the bed's real Keycloak, set up as docs/issuers.md says.

import { randomUUID } from "node:crypto";

import { expect } from "@playwright/test";

const { BED_KEYCLOAK_URL: SERVER, BED_KEYCLOAK_USER, BED_KEYCLOAK_PASSWORD } = process.env;

/** Of every user, and the secret of every confidential client. */
export const PASSWORD = randomUUID();

const mapper = (protocolMapper, config) => ({
  name: protocolMapper,
  protocol: "openid-connect",
  protocolMapper,
  config: { "access.token.claim": "true", ...config },
});
const audience = (name) => mapper("oidc-audience-mapper", { "included.custom.audience": name });

const user = (username, group) => ({
  username,
  enabled: true,
  firstName: "User",
  lastName: username,
  email: `${username}@example.com`,
  emailVerified: true,
  groups: [group],
  // A user who is made by hand has this role, and one who is imported has not.
  realmRoles: ["offline_access"],
  credentials: [{ type: "password", value: PASSWORD }],
});

async function grant(issuer, form) {
  const body = new URLSearchParams(form);
  const reply = await fetch(`${issuer}/protocol/openid-connect/token`, { method: "POST", body });
  const answer = await reply.json();
  expect(reply.ok, JSON.stringify(answer)).toBe(true);
  return answer.access_token;
}

/** Calls the admin API, whose token lasts only a minute. */
async function admin(method, path, body) {
  const login = { username: BED_KEYCLOAK_USER, password: BED_KEYCLOAK_PASSWORD };
  const token = await grant(`${SERVER}/realms/master`, {
    grant_type: "password",
    client_id: "admin-cli",
    ...login,
  });
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const reply = await fetch(`${SERVER}/admin/realms${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await reply.text();
  expect(reply.ok, `${method} ${path}: ${text}`).toBe(true);
  return text ? JSON.parse(text) : undefined;
}

export class Realm {
  #name = randomUUID();
  url = `${SERVER}/realms/${this.#name}`;

  /** The user `requester` is in the group `payments`, and `approver` in `platform`. */
  async create() {
    await admin("POST", "", {
      realm: this.#name,
      enabled: true,
      groups: [{ name: "payments" }, { name: "platform" }],
      users: [user("requester", "payments"), user("approver", "platform")],
    });
    const id = randomUUID();
    await this.admin("POST", "client-scopes", {
      id,
      name: "claimdesk",
      protocol: "openid-connect",
      protocolMappers: [
        audience("claimdesk"),
        mapper("oidc-group-membership-mapper", { "claim.name": "groups", "full.path": "false" }),
      ],
    });
    await this.admin("PUT", `default-optional-client-scopes/${id}`);
  }

  remove() {
    return admin("DELETE", `/${this.#name}`);
  }

  admin(method, path, body) {
    return admin(method, `/${this.#name}/${path}`, body);
  }

  /** A public client that must use PKCE, unless `more` says otherwise. */
  addClient(clientId, { attributes, ...more }) {
    return this.admin("POST", "clients", {
      clientId,
      publicClient: true,
      attributes: { "pkce.code.challenge.method": "S256", ...attributes },
      ...more,
    });
  }

  /** A client that may exchange the tokens which name it as an audience. */
  addExchangingClient(clientId) {
    const attributes = { "standard.token.exchange.enabled": "true" };
    return this.addClient(clientId, { publicClient: false, secret: PASSWORD, attributes });
  }

  /** A client that takes a user's password. Its tokens are also meant for `peer`. */
  addTerminalClient(clientId, peer) {
    const protocolMappers = peer ? [audience(peer)] : [];
    return this.addClient(clientId, { directAccessGrantsEnabled: true, protocolMappers });
  }

  signIn(client, username, scope = "openid claimdesk") {
    return this.token({ grant_type: "password", client_id: client, username, password: PASSWORD, scope });
  }

  token(form) {
    return grant(this.url, form);
  }
}
