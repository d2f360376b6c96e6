import { Anchor, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { Ban, Check, ScrollText } from "lucide-react";
import { Link } from "react-router";

import { useAudit } from "../api/queries";
import type { AuditEntry, QueryOf } from "../api/types";
import { requestLink } from "../links";
import { type Column, DataTable } from "../ui/DataTable";
import { Empty } from "../ui/Empty";
import { FilterChip, Pager, SearchBox, useCursor, useFilters } from "../ui/filters";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Pill } from "../ui/Pill";
import { Time } from "../ui/Time";
import { askerOf, humanized, nameOf } from "../ui/words";

type Query = QueryOf<"list_audit_entries">;

const ACTIONS: NonNullable<Query["action"]>[] = [
  "submit",
  "amend",
  "approve",
  "void_approval",
  "reject",
  "cancel",
  "merge",
  "end",
  "call",
  "load_rules",
];

/** The start of a day in the browser's time zone, or of one that many days later. */
function startOf(day: string | undefined, later = 0) {
  const date = new Date(`${day ?? ""}T00:00`);
  date.setDate(date.getDate() + later);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

export function AuditPage() {
  const { filters, change, isFiltered } = useFilters([
    "q",
    "action",
    "outcome",
    "principal",
    "request",
    "from",
    "to",
  ]);
  const { from, to, ...others } = filters;
  const entries = useAudit({
    ...(others as Query),
    since: startOf(from),
    until: startOf(to, 1),
    cursor: useCursor(),
  });
  const input = (name: keyof typeof filters) => ({
    value: filters[name] ?? "",
    onChange: (event: { currentTarget: { value: string } }) => change({ [name]: event.currentTarget.value }),
  });
  const choices = (any: string, values: string[]) => [
    { value: "", label: any },
    ...values.map((value) => ({ value, label: humanized(value) })),
  ];
  const dayInput = (label: string) => ({
    type: "date",
    "aria-label": label,
    leftSection: (
      <Text size="xs" c="dimmed">
        {label}
      </Text>
    ),
    leftSectionWidth: 46,
  });
  return (
    <>
      <Heading title="Audit">Who did what, and what was refused, newest first.</Heading>
      <Group gap="xs">
        <SearchBox label="Search the audit log" value={filters.q} onChange={(q) => change({ q })} />
        <NativeSelect aria-label="Action" data={choices("Any action", ACTIONS)} {...input("action")} />
        <NativeSelect
          aria-label="Outcome"
          data={choices("Any outcome", ["done", "refused"])}
          {...input("outcome")}
        />
        <TextInput {...dayInput("From")} {...input("from")} />
        <TextInput {...dayInput("To")} {...input("to")} />
        {filters.principal && (
          <FilterChip label={`Who: ${filters.principal}`} onRemove={() => change({ principal: undefined })} />
        )}
        {filters.request && (
          <FilterChip
            label={`Request …${filters.request.slice(-8)}`}
            onRemove={() => change({ request: undefined })}
          />
        )}
      </Group>
      <Panel flush>
        <Loaded query={entries}>
          {(page) =>
            page.total === 0 ? (
              <Empty icon={ScrollText} title={isFiltered ? "No entry matches" : "Nothing has happened yet"} />
            ) : (
              <>
                <DataTable
                  label="Audit log"
                  columns={columns((principal) => change({ principal }))}
                  rows={page.items}
                  keyOf={(it) => it.id}
                  busy={entries.isPlaceholderData}
                />
                <Pager page={page} noun="record" />
              </>
            )
          }
        </Loaded>
      </Panel>
    </>
  );
}

function columns(onPrincipal: (id: string) => void): Column<AuditEntry>[] {
  const who = ({ requester, actor }: AuditEntry) =>
    requester ? (
      <Anchor
        component="button"
        c="inherit"
        ta="left"
        title="Show only theirs"
        onClick={() => onPrincipal(actor ?? requester)}
      >
        {askerOf({ requester, actor })}
      </Anchor>
    ) : (
      "Claimdesk"
    );
  return [
    { name: "When", minor: true, cell: (it) => <Time at={it.at} exact /> },
    { name: "Who", minor: true, cell: who },
    {
      name: "Action",
      cell: ({ action, outcome }) => (
        <Pill {...(outcome === "refused" ? { tone: "bad", icon: Ban } : { icon: Check })}>
          {humanized(action)}
          {outcome === "refused" && ", refused"}
        </Pill>
      ),
    },
    {
      name: "What",
      grows: true,
      cell: (it) => {
        const names = it.resources.map(nameOf).join(", ");
        return (
          <>
            {it.request ? (
              <Anchor component={Link} to={requestLink(it.request)} fw={550}>
                {names || "Request"}
              </Anchor>
            ) : (
              names
            )}
            <Text size="xs" c="dimmed">
              {[it.code, it.message].filter(Boolean).join(": ")}
            </Text>
            <Text size="xs" c="dimmed" hiddenFrom="md">
              {who(it)} · <Time at={it.at} exact />
            </Text>
          </>
        );
      },
    },
  ];
}
