import { Progress, Stack, Text } from "@mantine/core";

import type { Budget, Pricing } from "../api/types";
import { DataTable } from "../ui/DataTable";
import { Panel } from "../ui/Panel";
import { money, number } from "../ui/words";

export function Budgets({ pricing }: { pricing: Pricing }) {
  const note = (
    <Text size="sm" c="dimmed">
      Open requests count too
    </Text>
  );
  return (
    <Panel title="Budgets" aside={note} flush>
      <DataTable
        label="Budgets"
        rows={pricing.budgets}
        keyOf={(it) => `${it.quota} ${it.team}`}
        columns={[
          {
            name: "Team",
            grows: true,
            cell: (it) => (
              <>
                {it.team}
                <Text size="xs" c="dimmed">
                  Quota {it.quota}
                </Text>
              </>
            ),
          },
          { name: "Used a month", cell: (it) => <Usage budget={it} pricing={pricing} /> },
        ]}
      />
    </Panel>
  );
}

function Usage({ budget, pricing }: { budget: Budget; pricing: Pricing }) {
  const { monthlyCost: used, unpriced } = budget;
  const limit = budget.maxMonthlyCost ?? 0;
  const isKnown = typeof used === "number";
  const isOver = isKnown && used > limit;
  return (
    <Stack gap={4} w="min(24rem, 42vw)">
      <span>
        {isKnown ? money(used, pricing) : "Unknown"} of {money(limit, pricing)}
        {isOver && ", over budget"}
        {unpriced > 0 && `, and ${number(unpriced)} unpriced`}
      </span>
      {isKnown && (
        <Progress
          aria-hidden
          color={isOver ? "red.9" : undefined}
          value={isOver ? 100 : (100 * used) / (limit || 1)}
        />
      )}
    </Stack>
  );
}
