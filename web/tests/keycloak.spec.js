// Against a real Keycloak: the console in Chromium, and the official MCP SDK's client with its own OAuth flow.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";

import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

import { enterPassword, test } from "./support/keycloak-test.js";
import { PASSWORD } from "./support/keycloak.js";
import { cache } from "./support/service.js";
import { button, expect, link } from "./support/test.js";

const consoleAt = (url) => ({ redirectUris: [`${url}/signed-in`], webOrigins: [url] });

async function signIn(page, url, user) {
  await page.goto(url);
  await button(page, /^Continue with/).click();
  await enterPassword(page, user);
  await expect(button(page, `Account: User ${user}`)).toBeVisible();
}

async function attempt(service, token, route, body) {
  const headers = { Authorization: `Bearer ${token}` };
  const method = body ? "POST" : "GET";
  const reply = await fetch(`${service.url}/v1/${route}`, { method, headers, body: JSON.stringify(body) });
  return { ...(await reply.json()), status: reply.status };
}

/** The SDK finds the issuer and the scopes by itself, and `user` signs in on `page`. */
async function connectAgent(service, realm, page, user) {
  const callback = createServer((_, response) => response.end("Signed in"));
  await once(callback.listen(0, "127.0.0.1").unref(), "listening");
  const redirectUrl = `http://127.0.0.1:${callback.address().port}/callback`;
  await realm.addClient("assistant", { redirectUris: [redirectUrl] });

  const kept = {};
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl] },
    clientInformation: () => ({ client_id: "assistant" }),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (state) => void (kept.discovery = state),
    redirectToAuthorization: (url) => page.goto(url.href),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(`${service.url}/mcp`), { authProvider });
  const newClient = () => new Client({ name: "test", version: "1" });
  const first = transport();
  await expect(newClient().connect(first)).rejects.toThrow(UnauthorizedError);
  await enterPassword(page, user);
  await page.waitForURL(`${redirectUrl}?**`);
  await first.finishAuth(new URL(page.url()).searchParams);
  callback.close();

  const client = newClient();
  await client.connect(transport());
  return { client, token: kept.tokens.access_token };
}

test("an MCP client signs in and is held as an agent, until somebody else approves in the console", async ({
  context,
  page,
  realm,
  serve,
  service,
}) => {
  await serve();
  await realm.addClient("claimdesk-console", consoleAt(service.url));
  const { client, token } = await connectAgent(service, realm, page, "requester");
  const submit = (namespace) =>
    client.callTool({
      name: "submit_request",
      arguments: cache("cart", { namespace, idempotencyKey: namespace }),
    });
  const held = (await submit("payments-prod")).structuredContent;
  expect(held).toMatchObject({
    requester: "requester",
    actor: "client:assistant",
    phase: "awaiting_approval",
  });
  expect(JSON.parse((await submit("search")).content[0].text).code).toBe("forbidden");
  await client.close();
  const { digest } = await service.call(token, `requests/${held.id}`);
  const refusal = await attempt(service, token, `requests/${held.id}/approve`, { digest });
  expect(refusal.code).toBe("agent_cannot_review");

  // Through the console's client it is the same person, who cannot approve either.
  await page.goto(service.url);
  await button(page, /^Continue with/).click();
  await expect(button(page, "Account: User requester")).toBeVisible();
  const own = await page.evaluate(() => JSON.parse(sessionStorage.getItem("claimdesk.session")).token);
  expect(await service.call(own, "me")).toMatchObject({ id: "requester", actor: null, groups: ["payments"] });

  await context.clearCookies();
  const tab = await context.newPage();
  await signIn(tab, `${service.url}/requests/${held.id}`, "approver");
  await button(tab, /^Approve/).click();
  await expect.poll(async () => (await service.call(token, `requests/${held.id}`)).phase).toBe("ready");
});

test("a console whose client has a secret signs in and renews its token through the service", async ({
  page,
  realm,
  serve,
  service,
}) => {
  writeFileSync(path.join(service.folder, "secret"), PASSWORD);
  await serve(`client_secret = { file = "secret" }`);
  await realm.addClient("claimdesk-console", {
    ...consoleAt(service.url),
    publicClient: false,
    secret: PASSWORD,
    // So short that each call renews it first.
    attributes: { "access.token.lifespan": "29" },
  });
  const grants = new Set();
  page.on("response", (it) => {
    if (!it.url().includes("/token")) return;
    const type = new URLSearchParams(it.request().postData()).get("grant_type");
    grants.add(`${new URL(it.url()).origin} ${type} ${it.status()}`);
  });
  await signIn(page, `${service.url}/catalog`, "requester");
  await expect(link(page, /^Valkey cache/)).toBeVisible();
  expect([...grants]).toEqual([`${service.url} authorization_code 200`, `${service.url} refresh_token 200`]);
});

test("groups decide what a person may do, and a token without our scope is told what it lacks", async ({
  realm,
  serve,
  service,
}) => {
  await serve(`person_clients = ["terminal"]`);
  await realm.addTerminalClient("terminal");
  const me = async (...login) => attempt(service, await realm.signIn("terminal", ...login), "me");
  expect(await me("requester")).toMatchObject({ groups: ["payments"], rights: ["read", "request"] });
  expect((await me("approver")).rights).toContain("approve");
  expect(await me("approver", "openid")).toMatchObject({
    status: 401,
    detail: expect.stringContaining('needs "claimdesk"'),
  });

  const [{ id }] = await realm.admin("GET", "users?username=requester");
  const [group] = await realm.admin("GET", `users/${id}/groups`);
  await realm.admin("DELETE", `users/${id}/groups/${group.id}`);
  expect((await me("requester")).detail).toContain("requester has the groups []");
});

test("an exchanged token is the exchanging client's, with no more than a listed agent is granted", async ({
  realm,
  serve,
  service,
}) => {
  await serve(`
    person_clients = ["to-unlisted", "to-listed"]
    agents = [{ id = "release-agent", client_id = "listed", groups = ["payments"] }]`);
  for (const [client, actor, rights] of [
    ["unlisted", "client:unlisted", ["read", "request", "admin"]],
    ["listed", "release-agent", ["read", "request"]],
  ]) {
    await realm.addExchangingClient(client);
    await realm.addTerminalClient(`to-${client}`, client);
    const own = await realm.signIn(`to-${client}`, "approver");
    expect(await service.call(own, "me")).toMatchObject({ id: "approver", actor: null });
    const exchanged = await realm.token({
      grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
      client_id: client,
      client_secret: PASSWORD,
      subject_token: own,
      subject_token_type: "urn:ietf:params:oauth:token-type:access_token",
      scope: "claimdesk",
    });
    expect(await service.call(exchanged, "me")).toMatchObject({ id: "approver", actor, rights });
  }
});

test("a new signing key is taken with no restart, and one that is withdrawn stops working", async ({
  realm,
  serve,
  service,
}) => {
  await serve(`person_clients = ["terminal"]`);
  await realm.addTerminalClient("terminal");
  const status = async (token) => (await attempt(service, token, "me")).status;
  const tokenByNewKey = async (priority) => {
    await realm.admin("POST", "components", {
      name: `key-${priority}`,
      providerId: "rsa-generated",
      providerType: "org.keycloak.keys.KeyProvider",
      config: { priority: [String(priority)] },
    });
    const token = await realm.signIn("terminal", "requester");
    await expect.poll(() => status(token)).toBe(200);
    return token;
  };
  const keyOf = (token) => JSON.parse(Buffer.from(token.split(".")[0], "base64url")).kid;

  const first = await tokenByNewKey(200);
  const second = await tokenByNewKey(300);
  expect(keyOf(second)).not.toBe(keyOf(first));
  expect(await status(first)).toBe(200);

  const [{ id }] = await realm.admin("GET", "components?name=key-200");
  await realm.admin("DELETE", `components/${id}`);
  // The fetch for a third key is also the one that finds the first gone.
  await tokenByNewKey(400);
  expect([await status(first), await status(second)]).toEqual([401, 200]);
});
