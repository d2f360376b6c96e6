import { Anchor, Text } from "@mantine/core";
import { Link } from "react-router";

import type { Request } from "../api/types";
import { requestLink } from "../links";
import { costChange } from "../ui/CostFigure";
import { type Column, DataTable } from "../ui/DataTable";
import { StatePill } from "../ui/Pill";
import { Time } from "../ui/Time";
import { askerOf, capitalized } from "../ui/words";

/** Why a policy holds it, or else why it was asked for. */
function remarkOn({ approvals, done, reason }: Request) {
  const hold = approvals.find((it) => !it.approvedBy);
  return hold && !done ? capitalized(hold.message) : reason;
}

const COLUMNS: Column<Request>[] = [
  {
    name: "Request",
    grows: true,
    cell: (it) => (
      <>
        <Anchor component={Link} to={requestLink(it.id)} fw={550}>
          {it.title}
        </Anchor>
        <Text size="xs" c="dimmed" lineClamp={1}>
          {remarkOn(it)}
        </Text>
      </>
    ),
  },
  { name: "Phase", cell: (it) => <StatePill state={it.health === "failing" ? it.health : it.phase} /> },
  { name: "Asked for by", minor: true, cell: askerOf },
  { name: "Cost a month", minor: true, cell: (it) => costChange(it.cost) },
  { name: "Submitted", minor: true, cell: (it) => <Time at={it.createdAt} /> },
];

export function RequestTable({
  label,
  requests,
  busy,
}: {
  label: string;
  requests: Request[];
  busy?: boolean;
}) {
  return <DataTable label={label} columns={COLUMNS} rows={requests} keyOf={(it) => it.id} busy={busy} />;
}
