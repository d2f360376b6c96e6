import { Anchor, Button, Group, Stack, Text, Timeline } from "@mantine/core";
import { useState } from "react";
import { Link, useParams } from "react-router";

import { UnknownOutcome } from "../api/lost";
import { useRequest } from "../api/queries";
import type { Change, Request } from "../api/types";
import { requestLink, resourceLink } from "../links";
import { hasPreview, Previews } from "../preview/Previews";
import { DiagnosisCard } from "../resource/DiagnosisCard";
import { Code } from "../ui/Code";
import { DataTable } from "../ui/DataTable";
import { useMe } from "../session/me";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Columns, Panel } from "../ui/Panel";
import { lookOf, StatePill } from "../ui/Pill";
import { Time } from "../ui/Time";
import { askerOf, counted, nameOf, sentence } from "../ui/words";
import { Decisions, useApproval } from "./Decisions";
import { Difference } from "./Difference";
import { Journey } from "./Journey";
import { Particulars, PullRequestLink } from "./Particulars";
import { Warnings } from "./Verdict";

export function RequestPage() {
  const { id = "" } = useParams();
  return (
    <Loaded query={useRequest(id)}>{(request) => <RequestView key={request.id} request={request} />}</Loaded>
  );
}

function RequestView({ request }: { request: Request }) {
  const [approval, me] = [useApproval(request.id), useMe()];
  // The page is live, so an amendment could slip in between reading the diff and approving it.
  const [readDigest, setReadDigest] = useState(request.digest);
  const isUnread = request.may.approve && readDigest !== request.digest;
  const { diagnosis, changes, files, children } = request;
  const isWorst = (it: Change) =>
    it.health === request.health && JSON.stringify(it.diagnosis) === JSON.stringify(diagnosis);
  const worst = changes.length === 1 ? changes[0] : changes.find(isWorst);
  return (
    <>
      <Heading
        title={request.title}
        back={{ to: "/requests", label: "Requests" }}
        status={
          <Group gap={6} role="status" aria-label="Phase">
            <StatePill state={request.phase} />
            {request.health === "failing" && <StatePill state="failing" />}
          </Group>
        }
        actions={
          <Decisions
            request={request}
            isApproving={approval.isPending}
            onApprove={isUnread ? undefined : () => approval.mutate(readDigest)}
          />
        }
      >
        Asked for by {askerOf(request)} · <Time at={request.createdAt} />
      </Heading>
      {/* The page is live, and may have learnt what a lost reply would have said. */}
      {!(approval.error instanceof UnknownOutcome && request.approval?.by === me.id) && (
        <ErrorNotice title="It was not approved" error={approval.error} />
      )}
      {isUnread && (
        <Notice tone="warn" role="alert" title="This request has changed while you had it open">
          <Group justify="space-between">
            The page shows it as it is now.
            <Button size="xs" variant="default" onClick={() => setReadDigest(request.digest)}>
              I have read the change
            </Button>
          </Group>
        </Notice>
      )}
      <Panel>
        <Stack>
          <Journey request={request} />
          {!diagnosis && <Standing request={request} />}
        </Stack>
      </Panel>
      {diagnosis && <DiagnosisCard diagnosis={diagnosis} resource={worst} isLinked />}
      <Columns side={<Particulars request={request} />}>
        <Warnings of={request} />
        {request.reason?.trim() && (
          <Panel title="Reason">
            <Text size="sm" className="prose">
              {request.reason}
            </Text>
          </Panel>
        )}
        {children.length > 0 && <Regions request={request} />}
        {changes.some(hasPreview) && (
          <Panel title="In the cloud">
            <Previews changes={changes} />
          </Panel>
        )}
        {(files.length > 0 || children.length > 0) && (
          <Panel
            title="Changes"
            flush
            aside={
              files.length > 0 && (
                <Text size="sm" c="dimmed">
                  {counted(files.length, "file")}
                </Text>
              )
            }
          >
            <Difference changes={changes} files={files} />
            {children.length > 0 && <Manifests request={request} />}
          </Panel>
        )}
        <History request={request} />
      </Columns>
    </>
  );
}

/** What it waits for, or how it ended if that was not as asked. */
function Standing({ request: { waitingFor, phase, done, timeline, supersededBy } }: { request: Request }) {
  if (waitingFor)
    return (
      <Notice tone={waitingFor.needsPerson ? "warn" : "busy"}>
        {sentence(`Waiting for ${waitingFor.message}`)}
      </Notice>
    );
  if (!done || phase === "ready" || phase === "deleted") return null;
  return (
    <Notice tone={lookOf(phase).tone}>
      <span className="prose">{timeline.at(-1)?.message}</span>
      {supersededBy.map((id) => (
        <Anchor key={id} component={Link} to={requestLink(id)}>
          Follow the request that took its place
        </Anchor>
      ))}
    </Notice>
  );
}

function Regions({ request }: { request: Request }) {
  return (
    <Panel title="Regions" flush>
      <DataTable
        label="Regions"
        rows={request.children}
        keyOf={(it) => it.id}
        columns={[
          {
            name: "Region",
            cell: (it) => (
              <Anchor component={Link} to={requestLink(it.id)}>
                {it.region}
              </Anchor>
            ),
          },
          {
            name: "Phase",
            cell: (it) => <StatePill state={it.health === "failing" ? it.health : it.phase} />,
          },
          { name: "Waiting for", grows: true, minor: true, cell: (it) => it.waitingFor?.message },
          { name: "Pull request", cell: (it) => it.pullRequest && <PullRequestLink pull={it.pullRequest} /> },
        ]}
      />
    </Panel>
  );
}

/** The diffs are the regions' own. But approving here approves them all, so what they ask for is shown. */
function Manifests({ request }: { request: Request }) {
  const version = (label: string, manifest: unknown) =>
    Boolean(manifest) && (
      <>
        <Text size="sm" c="dimmed" px="md" py={8}>
          {label}
        </Text>
        <Code text={JSON.stringify(manifest, null, 2)} />
      </>
    );
  return (
    <div>
      {request.changes.map((it) => (
        <div key={resourceLink(it)}>
          {version(`${nameOf(it)}, before`, it.previous)}
          {version(`${nameOf(it)}, as asked for`, it.manifest)}
        </div>
      ))}
    </div>
  );
}

function History({ request }: { request: Request }) {
  return (
    <Panel title="Timeline">
      <Timeline bulletSize={12} lineWidth={2} active={request.timeline.length}>
        {request.timeline.map(({ at, message, by }, position) => (
          <Timeline.Item key={position} mt={position > 0 ? "sm" : 0}>
            <Text size="sm" lh={1.3} mt={-3} className="prose">
              {message}
            </Text>
            <Text size="xs" c="dimmed">
              <Time at={at} exact />
              {by && ` · ${by}`}
            </Text>
          </Timeline.Item>
        ))}
      </Timeline>
    </Panel>
  );
}
