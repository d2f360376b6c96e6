import { Box, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

import type { CampaignPlan, PlannedResource } from "../api/types";
import { resourceLink } from "../links";
import { PreviewOf } from "../preview/Previews";
import { FieldChanges } from "../request/FieldChanges";
import { costChange, CostFigure } from "../ui/CostFigure";
import { Folded } from "../ui/Folded";
import { FaultLine, Notice } from "../ui/Notice";
import { Panel } from "../ui/Panel";
import { counted, nameOf, number, sentence } from "../ui/words";
import { Row } from "./Row";
import { Waves } from "./Waves";

/** What a campaign would do. Its children start it. */
export function DryRun({ plan, children }: { plan: CampaignPlan; children: ReactNode }) {
  const { resources, pullRequests, cost, complete } = plan;
  const count = (state: PlannedResource["state"]) => resources.filter((it) => it.state === state).length;
  return (
    <>
      <Panel title="Dry run">
        <Stack gap="sm">
          <Text size="sm" role="status">
            It changes {number(count("changes"))} of {counted(resources.length, "resource")}, in{" "}
            {counted(resources.at(-1)?.wave ?? 0, "wave")} and {counted(pullRequests, "pull request")}.
          </Text>
          <CostFigure cost={cost} />
          {count("refused") > 0 && (
            <Notice tone="bad" title={`${counted(count("refused"), "resource")} would be refused`}>
              Each counts as a failure when its wave comes.
            </Notice>
          )}
          {!complete && (
            <Notice tone="warn" title={`${counted(count("unplanned"), "resource")} could not be planned now`}>
              The campaign includes them, but the cost does not.
            </Notice>
          )}
          {children}
        </Stack>
      </Panel>
      <Waves resources={resources} row={(it) => <Forecast key={resourceLink(it)} resource={it} />} />
    </>
  );
}

function Forecast({ resource }: { resource: PlannedResource }) {
  const { state, fields, preview, cost, errors, warnings, approvals } = resource;
  const remarks = [
    ...[...errors, ...warnings].map((fault, at) => <FaultLine key={at} fault={fault} />),
    ...approvals.map((it, at) => (
      <span key={`approval ${at}`}>It needs approval. {sentence(it.message)}</span>
    )),
  ];
  return (
    <Row
      resource={resource}
      aside={state === "changes" && Boolean(cost?.change) && `${costChange(cost)} a month`}
    >
      {remarks.length > 0 && (
        <Box px="md" pb="sm">
          <Notice tone={errors.length > 0 ? "bad" : "warn"}>{remarks}</Notice>
        </Box>
      )}
      {fields.length > 0 && (
        <FieldChanges label={`Fields of ${nameOf(resource)}`} action="update" fields={fields} />
      )}
      {preview && (
        <Box pt={8}>
          <Folded summary="In the cloud">
            <Stack gap={8} px="md" pb="sm">
              <PreviewOf resource={resource} preview={preview} />
            </Stack>
          </Folded>
        </Box>
      )}
    </Row>
  );
}
