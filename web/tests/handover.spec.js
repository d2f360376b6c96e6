// Resources that exist before their manifests do: adopted, taken over, or moved from a claim.

import path from "node:path";

import { inspectEachWidth } from "./support/looks.js";
import { cache, failingWith } from "./support/service.js";
import { button, expect, input, link, panel, phase, test } from "./support/test.js";

const LEDGERS = path.join(import.meta.dirname, "../../tests/fixtures/providers/handover");

test("a resource that has left Git is adopted", async ({ service, visit }) => {
  await service.dev();
  const { files } = await service.provision(cache("cart", failingWith("prune-off")));
  service.push({ files: { [files[0].path]: null } });
  const page = await visit("developer", "/resources/valkeycache/payments/cart");
  await button(page, "Adopt").click();
  await expect(page.getByRole("dialog")).toContainText("kind: ValkeyCache");
  await button(page, "Request adoption").click();
  await expect(panel(page, "Resource")).toContainText("Step: Adopt");
});

test("a cloud resource is observed and then managed, and no form has the fields for that", async ({
  service,
  visit,
}) => {
  await service.dev("--catalog", LEDGERS);
  const page = await visit("developer", "/catalog/ledger");
  async function changeLimit(limit, verb) {
    await input(page, "Connection limit").fill(limit);
    await expect(panel(page, "Configuration")).not.toContainText(/External name|Management policies/);
    await expect(panel(page, "Plan")).toContainText(`connectionLimit: ${limit}`);
    const sent = page.waitForRequest((it) => it.method() !== "GET" && it.url().includes("/v1/requests"));
    await button(page, verb).click();
    expect((await sent).postDataJSON().spec).toEqual({ connectionLimit: Number(limit) });
    await expect(phase(page)).toHaveText("In review");
  }
  await input(page, "Name").fill("books");
  await page.getByRole("checkbox", { name: "Take over one that exists" }).check();
  await input(page, "External name").fill("books-2019");
  await changeLimit("20", "Submit request");
  await expect(panel(page, "Resource")).toContainText("Step: Observe");
  await link(page, "Amend").click();
  await changeLimit("30", "Amend request");
  await service.approveShown(page);

  await link(page, /\/books$/).click();
  const observation = panel(page, "It only observes");
  await inspectEachWidth(page, "observing", observation.getByRole("row", { name: /connectionLimit/ }));
  await button(observation, "Manage").click();
  await expect(page.getByRole("dialog")).toContainText(/changes .*connectionLimit/);
  await button(page, "Request management").click();
  await expect(panel(page, "Resource")).toContainText("Step: Manage");
  await service.approveShown(page);

  await link(page, /\/books$/).click();
  await expect(link(page, "Change")).toBeVisible();
  await expect(observation).toHaveCount(0);
  await link(page, "Change").click();
  await changeLimit("40", "Submit change");
});

test("a claim is moved to a composite in four steps", async ({ service, visit }) => {
  await service.dev("--catalog", LEDGERS);
  await service.provision({
    product: "oldledger",
    namespace: "payments",
    name: "books",
    spec: { connectionLimit: 20 },
  });
  const page = await visit("developer", "/resources/oldledger/payments/books");
  await button(page, "Move").click();
  await page.getByRole("menuitem", { name: "To Ledger" }).click();

  for (const step of ["orphan", "observe", "retire", "manage"]) {
    const submit = button(page, `Request step: ${step}`);
    await expect(panel(page, "Steps").locator("[aria-current]")).toContainText(step, { ignoreCase: true });
    if (step === "retire") {
      await inspectEachWidth(page, "move", input(page, "Type “books” to confirm"));
      await expect(submit).toBeDisabled();
      await input(page, /to confirm/).fill("books");
    }
    // The claim is gone by then.
    if (step === "manage") await page.reload();
    await submit.click();
    await expect(page.getByText("A request is open")).toBeVisible();
    const [request] = (await service.call("admin", "requests")).items;
    expect(request.changes[0].step).toBe(step);
    await service.approve(request);
  }
  await expect(page.getByText("The move is over")).toBeVisible();
  await expect(panel(page, "Steps").getByRole("link")).toHaveCount(4);
  await link(page, "payments/books").click();
  await expect(panel(page, "Spec in Git, as rendered")).toContainText('"connectionLimit": 20');
});
