import { Anchor, Text } from "@mantine/core";
import { Copy, GitPullRequest, Pencil } from "lucide-react";
import { Link } from "react-router";

import { useHistory, useProductTitle, useResource } from "../api/queries";
import type { Resource } from "../api/types";
import { AdoptNotice } from "../handover/AdoptNotice";
import { MoveMenu } from "../handover/MoveMenu";
import { ObservationPanel } from "../handover/ObservationPanel";
import { addressOf, requestLink, resourceLink, useAddress } from "../links";
import { RequestTable } from "../request/RequestTable";
import { useRight } from "../session/me";
import { Code } from "../ui/Code";
import { Empty } from "../ui/Empty";
import { Pager, useCursor } from "../ui/filters";
import { Heading } from "../ui/Heading";
import { LinkButton } from "../ui/LinkButton";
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
import { HistoryPanel } from "./HistoryPanel";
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
  const mayRequest = useRight("request") && !pending;
  const { diagnosis, git, stale, expiresAt, observation } = resource;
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
          mayRequest &&
          git && (
            <>
              <DeleteButton resource={resource} etag={resource.etag} />
              <MoveMenu resource={resource} />
              <LinkButton to={resourceLink(resource, "/copy")} icon={Copy}>
                Copy
              </LinkButton>
              <LinkButton to={resourceLink(resource, "/change")} icon={Pencil}>
                Change
              </LinkButton>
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
      {!git && resource.onCluster && resource.health !== "deleting" && (
        <AdoptNotice resource={resource} mayRequest={mayRequest} />
      )}
      {observation && (
        <ObservationPanel resource={resource} observation={observation} mayRequest={mayRequest} />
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
        {git && <HistoryPanel resource={resource} />}
        <RequestsPanel resource={resource} />
        {resource.manifest && (
          <Panel title="Spec in Git, as rendered" flush>
            <Code text={JSON.stringify(resource.manifest.spec ?? {}, null, 2)} />
          </Panel>
        )}
      </Columns>
    </>
  );
}

function RequestsPanel({ resource }: { resource: Resource }) {
  return (
    <Panel title="Requests" flush>
      <Loaded query={useHistory(addressOf(resource), useCursor())}>
        {(page) =>
          page.total === 0 ? (
            <Empty icon={GitPullRequest} title="No request has touched it" />
          ) : (
            <>
              <RequestTable label="Requests" requests={page.items} />
              {page.total > page.items.length && <Pager page={page} noun="request" />}
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
