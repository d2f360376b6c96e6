import { inspector, LOOKS } from "./support/looks.js";
import { cache } from "./support/service.js";
import { button, expect, input, link, panel, phase, test } from "./support/test.js";

test.beforeEach(({ service }) => service.dev());

const PLANS = "**/v1/plans?*";
const MARKUP = "<img src=x onerror=alert(1)> **bold**";

const inForm = (page) => page.getByRole("group", { name: "In the cloud", exact: true });
const onPage = (scope) => panel(scope, "In the cloud");
const inner = (item) => item.locator("> ul > li");
const outermost = (scope) => scope.getByRole("list", { name: /^Parts of / }).locator("> li");
const reasons = (scope) => scope.getByRole("list", { name: "Reasons" }).getByRole("listitem");

const part = (action, kind, path, more) => ({
  action,
  kind,
  name: path.at(-1),
  within: path.slice(0, -1),
  apiVersion: "example.com/v1",
  fields: [],
  withheld: false,
  ...more,
});
const field = (name, before, after, immutable = false) => ({ field: name, before, after, immutable });
const preview = (more) => ({
  source: "functions",
  complete: true,
  failed: false,
  why: null,
  parts: [],
  unchanged: [],
  ...more,
});

const TANGLED = preview({
  complete: false,
  why: `a step needs credentials\n${MARKUP}`,
  parts: [
    part("delete", "Subnet", ["network", "zone", "private"], { externalName: "subnet-0b" }),
    part("delete", "Secret", [""], { withheld: true }),
    part("orphan", "Store", ["store"]),
    part("orphan", "Bucket", ["store", "logs"], { externalName: MARKUP }),
    part("update", "Instance", ["server"], {
      fields: [field("spec.forProvider.engine", "mysql", MARKUP, true), field("spec.port", null, "5432")],
    }),
    part("create", "Vault", ["store"]),
    part("create", "Policy", ["store", MARKUP], { fields: [field("spec.arn", null, "(known later)")] }),
  ],
  unchanged: [
    { name: "key", within: [], kind: "Key" },
    { name: "network", within: [], kind: "Network" },
  ],
});

/** Has the service's answers at an address carry this preview. */
function answerWith(context, address, given) {
  return context.route(address, async (route) => {
    const json = await (await route.fetch()).json();
    for (const change of json.changes) change.preview = given;
    await route.fulfill({ json });
  });
}

test("the sandbox's parts show as a resource is created, changed and deleted", async ({ service, visit }) => {
  const page = await visit("developer", "/catalog/valkeycache");
  await input(page, "Name").fill("cart");
  await input(page, "Namespace").fill("payments");
  await input(page, "Region").fill("eu-west-1");
  async function expectCreation(cloud) {
    await expect(cloud.getByRole("list", { name: "Parts of payments/cart" })).toBeVisible();
    await expect(cloud).toContainText("These parts are simulated");
    await expect(outermost(cloud).filter({ hasText: "connectivity" })).toContainText(
      "Create NetworkLink networklink",
    );
    const instance = outermost(cloud).filter({ hasText: "Create Instance instance" });
    await expect(instance).not.toContainText("eu-west-1");
    await instance.getByText(/^\d+ fields$/).click();
    await expect(instance).toContainText("region: eu-west-1");
  }
  await expectCreation(inForm(page));
  await button(page, "Submit request").click();
  await expect(phase(page)).toHaveText("In review");
  await expectCreation(onPage(page));

  const [{ id, digest }] = (await service.call("admin", "requests")).items;
  await service.call("admin", `requests/${id}/approve?wait=ready`, { digest });
  await link(page, "payments/cart").click();
  await link(page, "Change").click();
  await input(page, "Replicas").fill("3");
  await expect(outermost(inForm(page)).first()).toHaveText(/^Update Instance instance.*replicas: .*→.* 3/);
  await expect(inForm(page)).toContainText("Unchanged NetworkLink networklink");

  await page.goBack();
  await button(page, "Delete").click();
  await expect(onPage(page.getByRole("dialog"))).toContainText("Delete Instance instance");
  await input(page, /to confirm/).fill("cart");
  await button(page, "Request deletion").click();
  await expect(phase(page)).toHaveText("In review");
  await expect(onPage(page)).toContainText("Delete Instance instance");
  await expect(onPage(page)).not.toContainText("simulated");
});

test("a preview that failed, is absent or is empty says so", async ({ context, service, visit }) => {
  const { id } = await service.open(cache("cart"));
  const page = await visit("admin", `/requests/${id}`);
  async function show(given) {
    await answerWith(context, `**/v1/requests/${id}`, given);
    await page.reload();
    await expect(panel(page, "Changes")).toBeVisible();
  }
  await show(preview({ complete: false, failed: true, why: "the function is unreachable" }));
  await expect(onPage(page)).toHaveText("In the cloudThe preview failedThe function is unreachable.");
  await show(preview({ source: null, complete: false, why: "no functions are configured" }));
  await expect(onPage(page)).toHaveText("In the cloudThere is no previewNo functions are configured.");
  await show(preview());
  await expect(onPage(page)).toHaveText("In the cloudNo part changes.");
  await show(null);
  await expect(onPage(page)).toHaveCount(0);
});

test("a slow preview does not hold up typing, and the submit waits for it", async ({ visit }) => {
  const page = await visit("developer", "/catalog/valkeycache");
  await expect(panel(page, "Plan")).toContainText("Still to fill in");
  const held = [];
  await page.route(PLANS, (route) => held.push(route));
  await input(page, "Region").fill("eu-west-1");
  const asked = page.waitForRequest((it) => it.postData()?.includes('"car"'));
  await input(page, "Name").fill("car");
  const overtaken = await asked;
  const aborted = page.waitForEvent("requestfailed", (it) => it === overtaken);
  await input(page, "Name").fill("cart");
  await aborted;
  await expect.poll(() => held.at(-1).request().postDataJSON().name).toBe("cart");
  await expect(button(page, "Submit request")).toBeDisabled();
  await held.at(-1).continue();
  await button(page, "Submit request").click();
  await expect(phase(page)).toHaveText("In review");
});

for (const [look, [colorScheme, viewport]] of Object.entries(LOOKS)) {
  test.describe(look, () => {
    test.use({ colorScheme, viewport });

    test("parts are nested and marked, with losses first, and a function's words stay text", async ({
      context,
      service,
      visit,
    }) => {
      const { id } = await service.open(cache("cart"));
      await answerWith(context, `**/v1/requests/${id}`, TANGLED);
      const page = await visit("admin", `/requests/${id}`);
      const cloud = onPage(page);
      await expect(cloud).toContainText("The preview is incomplete");
      await expect(reasons(cloud)).toHaveText(["A step needs credentials.", MARKUP]);

      const parts = outermost(cloud);
      await expect(parts).toHaveText([
        /^Delete Secret in a namespace that you may not read/,
        /^Unchanged Network network/,
        /^Orphan Store storeLeft in the cloud/,
        /^Update Instance server/,
        /^Create Vault store/,
        "Unchanged Key key",
      ]);
      // The preview does not list this composite, only what is in it.
      const zone = inner(parts.nth(1));
      await expect(zone).toHaveText(/^\s*zone/);
      await expect(inner(zone)).toHaveText(/^Delete Subnet privateExternal name: subnet-0bDeleted/);
      await expect(inner(parts.nth(2))).toContainText([`Orphan Bucket logsExternal name: ${MARKUP}`]);
      await expect(parts.nth(3).getByRole("listitem")).toHaveText([
        `spec.forProvider.engine: mysql →becomes ${MARKUP} The provider will refuse this`,
        'spec.port: not set →becomes "5432"',
      ]);
      const policy = inner(parts.nth(4));
      await expect(policy).toHaveText(`Create Policy ${MARKUP}1 field`);
      await policy.getByText("1 field").press("Enter");
      await expect(policy.getByRole("listitem")).toHaveText("spec.arn: (known later)");
      await expect(cloud.locator("img")).toHaveCount(0);
      await inspector(page, look)("preview", cloud);
    });
  });
}
