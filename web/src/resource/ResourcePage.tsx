import { Anchor, Button, Text } from "@mantine/core";
import { History, Pencil } from "lucide-react";
import { Link } from "react-router";

import { useHistory, useProductTitle, useResource } from "../api/queries";
import type { Resource } from "../api/types";
import { addressOf, requestLink, resourceLink, useAddress } from "../links";
import { RequestTable } from "../request/RequestTable";
import { useRight } from "../session/me";
import { Code } from "../ui/Code";
import { Empty } from "../ui/Empty";
import { Pager, useCursor } from "../ui/filters";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { Message, Notice } from "../ui/Notice";
import { Columns, Facts, Panel } from "../ui/Panel";
import { StatePill } from "../ui/Pill";
import { Time } from "../ui/Time";
import { nameOf } from "../ui/words";
import { DeleteButton } from "./DeleteButton";
import { DeliveryPanel } from "./DeliveryPanel";
import { DiagnosisCard } from "./DiagnosisCard";
import { DriftPanel } from "./DriftPanel";
import { isUnmerged } from "./history";
import { Outputs } from "./Outputs";
import { TreePanel } from "./TreePanel";

export function ResourcePage() {
  return (
    <Loaded query={useResource(useAddress())}>
      {(it) => <ResourceView key={resourceLink(it)} resource={it} />}
    </Loaded>
  );
}

function ResourceView({ resource }: { resource: Resource & { etag?: string } }) {
  const title = useProductTitle()(resource.product);
  const pending = useHistory(addressOf(resource)).data?.items.find(isUnmerged);
  const mayChange = useRight("request") && resource.git && !pending;
  const { diagnosis, git, stale, expiresAt } = resource;
  const facts = (
    <Facts
      of={[
        ["Team", resource.owner],
        ["Region", resource.region],
        ["Control plane", resource.controlPlane + (resource.simulated ? " (simulated)" : "")],
        ["Repository", git ? `${git.repository}, ${git.branch}` : "Not in Git"],
        ["File", git && <span className="mono">{git.path}</span>],
        ["Expires", expiresAt && <Time at={expiresAt} exact />],
      ]}
    />
  );
  return (
    <>
      <Heading
        title={nameOf(resource)}
        back={{ to: "/fleet", label: "Fleet" }}
        status={
          <span role="status" aria-label="Health">
            <StatePill state={resource.health} />
          </span>
        }
        actions={
          mayChange && (
            <>
              <DeleteButton resource={resource} etag={resource.etag} />
              <Button
                component={Link}
                to={resourceLink(resource, "/change")}
                variant="default"
                leftSection={<Pencil size={15} />}
              >
                Change
              </Button>
            </>
          )
        }
      >
        {[title, resource.region].filter(Boolean).join(" in ")}
      </Heading>
      {stale && (
        <Notice tone="warn" title="This may be out of date">
          <Message text={stale} />
        </Notice>
      )}
      {diagnosis && <DiagnosisCard diagnosis={diagnosis} resource={resource} etag={resource.etag} />}
      {pending && !diagnosis?.fix && (
        <Notice tone="busy">
          <Text size="sm">
            A request is open, and has to end before another:{" "}
            <Anchor component={Link} to={requestLink(pending.id)}>
              {pending.title}
            </Anchor>
          </Text>
        </Notice>
      )}
      <TreePanel resource={resource} />
      <Columns
        side={
          <>
            <Panel title="About">{facts}</Panel>
            <DeliveryPanel resource={resource} />
            <Outputs resource={resource} />
          </>
        }
      >
        <DriftPanel drift={resource.drift} />
        <HistoryPanel resource={resource} />
        {resource.manifest && (
          <Panel title="Spec in Git, as rendered" flush>
            <Code text={JSON.stringify(resource.manifest.spec ?? {}, null, 2)} />
          </Panel>
        )}
      </Columns>
    </>
  );
}

function HistoryPanel({ resource }: { resource: Resource }) {
  return (
    <Panel title="History" flush>
      <Loaded query={useHistory(addressOf(resource), useCursor())}>
        {(page) =>
          page.total === 0 ? (
            <Empty icon={History} title="No request has touched it">
              Its history is in Git.
            </Empty>
          ) : (
            <>
              <RequestTable label="History" requests={page.items} />
              {page.total > page.items.length && <Pager page={page} noun="request" />}
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
