import { Text } from "@mantine/core";

import type { Cost } from "../api/types";
import { money, sentence } from "./words";

/** What a change adds to the monthly bill, in a word. An unknown cost is never shown as zero. */
export const costChange = (cost?: Cost | null) =>
  typeof cost?.change === "number"
    ? money(cost.change, cost, "exceptZero") + (cost.unpriced?.length ? " in part" : "")
    : "Unknown";

export function CostFigure({ cost }: { cost?: Cost | null }) {
  if (typeof cost?.monthly !== "number") {
    return (
      <Text size="sm" c="dimmed">
        The cost is unknown. {cost?.why && sentence(cost.why)}
      </Text>
    );
  }
  const remarks = [
    cost.previous
      ? cost.change
        ? `${costChange(cost)}, from ${money(cost.previous, cost)}.`
        : "As before."
      : "",
    cost.unpriced?.length ? `Not counting ${cost.unpriced.join(", ")}.` : "",
    cost.example ? "Estimated from example prices." : "An estimate.",
  ];
  return (
    <div>
      <Text size="sm" c="dimmed">
        <Text span fz={24} fw={600} c="var(--mantine-color-text)" lts="-0.02em">
          {money(cost.monthly, cost)}
        </Text>{" "}
        a month
      </Text>
      <Text size="xs" c="dimmed">
        {remarks.join(" ")}
      </Text>
    </div>
  );
}
