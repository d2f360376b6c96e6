// The fixtures of the tests that have a real Keycloak.

import path from "node:path";

import { PASSWORD, Realm } from "./keycloak.js";
import { test as base } from "./test.js";

const POLICIES = path.join(import.meta.dirname, "../../../platform/policies/agents.yaml");

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  realm: async ({}, use) => {
    const realm = new Realm();
    await realm.create();
    await use(realm);
    await realm.remove();
  },

  /** Starts the service with the settings of docs/issuers.md, and then `more`. */
  serve: async ({ realm, service }, use) => {
    await use((more = "") =>
      service.serve(`
        policies = [${JSON.stringify(POLICIES)}]
        [control_planes.sandbox]
        sandbox = true
        [repositories.repo]
        forge = "builtin"
        [[grants]]
        groups = ["payments"]
        rights = ["request"]
        namespaces = ["payments", "payments-prod"]
        [[grants]]
        groups = ["platform"]
        rights = ["admin"]
        namespaces = ["*"]
        [[auth.oidc]]
        issuer = "${realm.url}"
        audience = "claimdesk"
        client_id = "claimdesk-console"
        id_claim = "preferred_username"
        scopes = ["openid", "claimdesk"]
        ${more}`),
    );
  },
});

export async function enterPassword(page, user) {
  await page.locator("#username").fill(user);
  await page.locator("#password").fill(PASSWORD);
  await page.locator("#kc-login").click();
}
