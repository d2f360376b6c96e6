import { Button, Group, NativeSelect, SegmentedControl } from "@mantine/core";
import { FileCode, GitPullRequest, Plus } from "lucide-react";
import { Link } from "react-router";

import { useRequests } from "../api/queries";
import type { Phase } from "../api/types";
import { useMe, useRight } from "../session/me";
import { Empty } from "../ui/Empty";
import { Pager, useCursor, useFilters } from "../ui/filters";
import { Heading } from "../ui/Heading";
import { LinkButton } from "../ui/LinkButton";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { humanized } from "../ui/words";
import { RequestTable } from "./RequestTable";

const PHASES: Phase[] = [
  "awaiting_approval",
  "waiting",
  "queued",
  "in_review",
  "syncing",
  "provisioning",
  "deleting",
  "ready",
  "deleted",
  "unchanged",
  "rejected",
  "cancelled",
  "superseded",
  "failed",
];

export function NewRequestButton() {
  return (
    useRight("request") && (
      <Button component={Link} to="/catalog" leftSection={<Plus size={16} />}>
        New request
      </Button>
    )
  );
}

export function ApplyButton() {
  return (
    useRight("request") && (
      <LinkButton to="/requests/apply" icon={FileCode}>
        Apply YAML
      </LinkButton>
    )
  );
}

export function RequestsPage() {
  const { filters, change, isFiltered } = useFilters(["phase", "whose"]);
  const me = useMe();
  const isMine = filters.whose === "mine";
  const requests = useRequests({
    phase: filters.phase as Phase | undefined,
    requester: isMine ? me.id : undefined,
    cursor: useCursor(),
  });
  return (
    <>
      <Heading
        title="Requests"
        actions={
          <>
            <ApplyButton />
            <NewRequestButton />
          </>
        }
      >
        Every request that you may read, newest first.
      </Heading>
      <Group gap="xs">
        <SegmentedControl
          aria-label="Whose"
          data={[
            { value: "all", label: "Everybody’s" },
            { value: "mine", label: "Mine" },
          ]}
          value={isMine ? "mine" : "all"}
          onChange={(whose) => change({ whose: whose === "mine" ? whose : undefined })}
        />
        <NativeSelect
          aria-label="Phase"
          data={[
            { value: "", label: "Any phase" },
            ...PHASES.map((value) => ({ value, label: humanized(value) })),
          ]}
          value={filters.phase ?? ""}
          onChange={(event) => change({ phase: event.currentTarget.value })}
        />
      </Group>
      <Panel flush>
        <Loaded query={requests}>
          {(page) =>
            page.total === 0 ? (
              <Empty
                icon={GitPullRequest}
                title={isFiltered ? "No request matches" : "There are no requests yet"}
              />
            ) : (
              <>
                <RequestTable label="Requests" requests={page.items} busy={requests.isPlaceholderData} />
                <Pager page={page} noun="request" />
              </>
            )
          }
        </Loaded>
      </Panel>
    </>
  );
}
