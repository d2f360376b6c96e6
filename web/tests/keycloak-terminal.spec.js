// The terminal client against a real Keycloak, with Chromium as the user's browser.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

import { enterPassword, test } from "./support/keycloak-test.js";
import { BINARY } from "./support/service.js";
import { expect } from "./support/test.js";

const CLIENT = "claimdesk-terminal";

/** A user's shell, with a home of its own. */
class Shell {
  constructor(service, user) {
    this.user = user;
    this.server = service.url;
    this.home = path.join(service.folder, user);
    this.servers = path.join(this.home, ".config/claimdesk/servers.toml");
    mkdirSync(this.home);
  }

  start(line) {
    const options = { cwd: this.home, env: { HOME: this.home }, stdio: ["ignore", "pipe", "pipe"] };
    const child = spawn(BINARY, line.split(" "), options);
    const printed = { stdout: "", stderr: "" };
    child.stdout.on("data", (text) => (printed.stdout += text));
    child.stderr.on("data", (text) => (printed.stderr += text));
    return { printed, ended: once(child, "close").then(([code]) => ({ code, ...printed })) };
  }

  run(line) {
    return this.start(line).ended;
  }

  async ok(line) {
    const { code, stdout, stderr } = await this.run(line);
    expect({ line, code, stderr }).toEqual({ line, code: 0, stderr: "" });
    return stdout;
  }

  async json(line) {
    return JSON.parse(await this.ok(`${line} --output json`));
  }

  /** Begins a login, and opens the page that it names. */
  async beginLogin(page, flags = "") {
    const { printed, ended } = this.start(`login ${this.server} --name work${flags}`);
    await expect.poll(() => printed.stderr).toMatch(/^Open .*\n/);
    await page.context().clearCookies();
    const address = new URL(printed.stderr.split(" ")[1]);
    await page.goto(address.href);
    const code = /enter the code (\S+)/.exec(printed.stderr)?.[1];
    if (code) {
      await page.locator("[name=device_user_code]").fill(code);
      await page.keyboard.press("Enter");
    }
    return { address, ended };
  }

  async loginByDevice(page, choice = "#kc-login") {
    const { ended } = await this.beginLogin(page);
    await enterPassword(page, this.user);
    await page.locator("#kc-cancel").waitFor();
    await page.locator(choice).click();
    return ended;
  }

  saved(key) {
    return new RegExp(`^${key} = "(.*)"`, "m").exec(readFileSync(this.servers, "utf8"))?.[1];
  }
}

/** As docs/issuers.md says. */
function addClient(realm, attributes = {}) {
  return realm.addClient(CLIENT, {
    redirectUris: ["http://127.0.0.1/callback"],
    attributes: {
      "oauth2.device.authorization.grant.enabled": "true",
      "oauth2.device.polling.interval": "1",
      ...attributes,
    },
  });
}

test("a resource lives its whole life through the client alone", async ({ page, realm, serve, service }) => {
  await addClient(realm);
  await serve(`terminal_client_id = "${CLIENT}"`);
  const [requester, approver] = [new Shell(service, "requester"), new Shell(service, "approver")];
  expect(await requester.loginByDevice(page)).toMatchObject({
    code: 0,
    stdout: `Logged in to ${service.url} as requester.\n`,
  });

  const { address, ended } = await approver.beginLogin(page, " --loopback");
  const callback = address.searchParams.get("redirect_uri");
  expect((await fetch(`${callback}?state=other&code=other`)).status).toBe(400);
  await enterPassword(page, "approver");
  await expect(page.getByText("go back to the terminal")).toBeVisible();
  expect(await ended).toMatchObject({ code: 0 });
  expect(await approver.json("whoami")).toMatchObject({ id: "approver", actor: null, groups: ["platform"] });

  const file = path.join(requester.home, "cart.yaml");
  const manifest = await requester.ok("init valkeycache payments/cart");
  writeFileSync(file, manifest);
  expect(await requester.ok("plan -f cart.yaml")).toContain("+  region: eu-west-1\n");
  const created = await requester.json("apply -f cart.yaml");
  expect(await requester.run(`approve ${created.id}`)).toMatchObject({ code: 1 });
  const waiting = requester.run(`wait ${created.id}`);
  expect(await approver.ok(`approve ${created.id}`)).toContain(`Approved ${created.digest}.`);
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(/\nready: .*\n$/) });

  const failing = "  annotations:\n    sandbox.claimdesk.io/fail: capacity\nspec:\n";
  writeFileSync(file, manifest.replace("spec:\n", failing));
  const changed = await requester.json("apply -f cart.yaml");
  expect(await approver.run(`approve ${changed.id} --wait`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("see: claimdesk why valkeycache payments/cart"),
  });
  expect(await requester.ok("why valkeycache payments/cart")).toMatch(/failing {2}← capacity\n/);

  const reverted = await requester.json(`revert ${changed.id}`);
  expect(await approver.json(`approve ${reverted.id} --wait`)).toMatchObject({ phase: "ready" });
  const deleted = await requester.json("delete valkeycache payments/cart --confirm cart");
  expect(await approver.json(`approve ${deleted.id} --wait`)).toMatchObject({ phase: "deleted" });
  expect(await requester.ok("get")).toBe("No resources.\n");
});

test("a token renews itself until the login ends, which takes one sentence to say", async ({
  page,
  realm,
  serve,
  service,
}) => {
  await addClient(realm);
  await realm.admin("PUT", "", { revokeRefreshToken: true });
  await serve(`terminal_client_id = "${CLIENT}"`);
  const shell = new Shell(service, "requester");
  expect(await shell.loginByDevice(page, "#kc-cancel")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("the issuer refuses the login: access_denied"),
  });
  await shell.loginByDevice(page);

  // The service allows for clocks that differ, so a token that is spoilt stands in for an old one.
  const spoil = (text) => writeFileSync(shell.servers, text.replace(/^token = .*/m, 'token = "old"'));
  const first = shell.saved("refresh_token");
  spoil(readFileSync(shell.servers, "utf8"));
  // Each refresh token is good once, so these have to share one renewal.
  await Promise.all([1, 2, 3].map(() => shell.ok("whoami")));
  expect(shell.saved("refresh_token")).not.toBe(first);

  const copy = readFileSync(shell.servers, "utf8");
  await shell.ok("logout");
  expect(shell.saved("refresh_token")).toBeUndefined();
  spoil(copy);
  expect(await shell.run("get")).toEqual({
    code: 2,
    stdout: "",
    stderr: `claimdesk: your login to ${service.url} has expired; run claimdesk login work\n`,
  });
});
