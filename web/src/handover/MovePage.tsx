import { Anchor, Group, Stack, Text } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { useQueryClient } from "@tanstack/react-query";
import { Link, useSearchParams } from "react-router";

import { useHistory, useProductTitle } from "../api/queries";
import type { Request, RequestBody, ResourceId } from "../api/types";
import { BodyInput, CodeInput } from "../form/inputs";
import { readYaml } from "../form/yaml";
import { addressOf, moveLink, requestLink, resourceLink } from "../links";
import { ProposalPanel } from "../proposal/ProposalPanel";
import { useProposal } from "../proposal/useProposal";
import { ForRequesters } from "../session/ForRequesters";
import { NoSuchPage } from "../shell/dead-ends";
import { Heading } from "../ui/Heading";
import { Notice } from "../ui/Notice";
import { Panel } from "../ui/Panel";
import { Pill, StatePill } from "../ui/Pill";
import { capitalized, nameOf } from "../ui/words";
import { progressOf, STEPS } from "./steps";

/** The cluster becomes ready for a step without an event. */
const POLL = 2_000;

export default function MovePage() {
  const { controlPlane, namespace, name, from, to } = Object.fromEntries(useSearchParams()[0]);
  const titleOf = useProductTitle();
  if (!controlPlane || !namespace || !name || !from || !to) return <NoSuchPage />;
  const claim = { controlPlane, namespace, name, product: from };
  return (
    <>
      <Heading title={`Move ${nameOf(claim)}`} back={{ to: "/fleet", label: "Fleet" }}>
        From {titleOf(from)} to {titleOf(to)}, with the same cloud resources. Each step is a request. Keep
        this page’s address to go on later.
      </Heading>
      <ForRequesters>
        <Move key={moveLink(claim, to)} claim={claim} composite={{ ...claim, product: to }} />
      </ForRequesters>
    </>
  );
}

function Move({ claim, composite }: { claim: ResourceId; composite: ResourceId }) {
  const client = useQueryClient();
  const [draft, set] = useSetState<{ externalName?: string; spec?: string }>({});
  const spec = readYaml(draft.spec ?? "");
  const body: RequestBody = {
    action: "move",
    ...composite,
    from: { product: claim.product },
    externalName: draft.externalName,
    spec: spec.value as RequestBody["spec"],
  };
  const proposal = useProposal({ body }, POLL);
  const histories = [useHistory(addressOf(claim)), useHistory(addressOf(composite))];
  const progress = progressOf(
    proposal.query.data,
    histories.flatMap((it) => it.data?.items ?? []),
  );
  const step = STEPS[progress.position]?.step;

  function onSubmitted() {
    set({ externalName: undefined, spec: undefined });
    proposal.clear();
    return Promise.all(["requests", "plan"].map((word) => client.invalidateQueries({ queryKey: [word] })));
  }
  return (
    <>
      <Steps {...progress} />
      {progress.open ? (
        <Notice tone="busy" role="status">
          <Text size="sm">
            A request is open, and has to be merged first: <RequestAnchor request={progress.open} />
          </Text>
        </Notice>
      ) : step ? (
        <ProposalPanel
          key={step}
          proposal={proposal}
          verb={`Request step: ${step}`}
          isHeld={Boolean(spec.error)}
          onSubmitted={onSubmitted}
        >
          {(step === "observe" || Boolean(draft.externalName ?? draft.spec)) && (
            <>
              <BodyInput
                field="externalName"
                label="External name"
                description="Needed unless the claim’s parts have just one."
                {...{ draft, set }}
              />
              <CodeInput
                field="spec"
                label="Spec"
                description="YAML or JSON, merged over the fields that the claim gives."
                rows={3}
                error={spec.error}
                {...{ draft, set }}
              />
            </>
          )}
        </ProposalPanel>
      ) : (
        <Notice tone="good" role="status" title="The move is over">
          <Anchor component={Link} to={resourceLink(composite)}>
            {nameOf(composite)}
          </Anchor>
        </Notice>
      )}
    </>
  );
}

function RequestAnchor({ request }: { request: Request }) {
  return (
    <Anchor inherit component={Link} to={requestLink(request.id)}>
      {request.title}
    </Anchor>
  );
}

function Steps({ position, requestAt }: ReturnType<typeof progressOf>) {
  return (
    <Panel title="Steps">
      <Stack component="ol" gap="sm" m={0} p={0}>
        {STEPS.map(({ step, about }, at) => {
          const request = at <= position && requestAt(at);
          return (
            <Group
              key={step}
              component="li"
              justify="space-between"
              wrap="nowrap"
              aria-current={at === position ? "step" : undefined}
            >
              <div>
                <Text size="sm" fw={600}>
                  {at + 1}. {capitalized(step)}
                </Text>
                <Text size="sm" c="dimmed">
                  {about} {request && <RequestAnchor request={request} />}
                </Text>
              </div>
              {request && !request.done ? (
                <StatePill state={request.phase} />
              ) : at < position ? (
                <StatePill state="done" />
              ) : (
                at === position && <Pill tone="busy">Next</Pill>
              )}
            </Group>
          );
        })}
      </Stack>
    </Panel>
  );
}
