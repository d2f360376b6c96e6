import { readFileSync } from "node:fs";

import { inspectEachWidth } from "./support/looks.js";
import { cache } from "./support/service.js";
import { button, expect, link, panel, test } from "./support/test.js";

test("costs are summed, set against budgets and downloaded", async ({ context, service, visit }) => {
  await service.dev();
  await service.provision({ changes: [cache("cart"), cache("rates")] });
  const fleet = await service.call("viewer", "fleet?cost=true");
  const total = `$${fleet.monthlyCost.toFixed(2)}`;
  const page = await visit("viewer", "/fleet");
  await link(page.getByRole("navigation"), "Costs").click();
  await expect(panel(page, "Total")).toContainText(`${total} a month Estimated from example prices`);
  await expect(panel(page, "By product").getByRole("row").last()).toHaveText(`Valkey cache20${total}`);
  for (const name of ["By team", "By control plane"]) await expect(panel(page, name)).toContainText(total);

  const download = page.waitForEvent("download");
  await button(page, "Download CSV").click();
  expect((await download).suggestedFilename()).toBe("costs.csv");
  expect(readFileSync(await (await download).path(), "utf8")).toContain("rates");

  // `dev` has no quotas.
  const budget = {
    quota: "teams",
    team: "payments",
    resources: 3,
    monthlyCost: 120,
    maxMonthlyCost: 100,
    unpriced: 1,
  };
  const json = { ...fleet, unpriced: 1, pricing: { ...fleet.pricing, budgets: [budget] } };
  await context.route("**/v1/fleet?cost=true", (route) => route.fulfill({ json }));
  await page.reload();
  await expect(panel(page, "Budgets")).toContainText("$120.00 of $100.00, over budget, and 1 unpriced");
  await inspectEachWidth(page, "costs", panel(page, "Total").getByText("1 unpriced"));
});
