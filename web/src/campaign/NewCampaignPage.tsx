import { Button, Group, Stack } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Waves } from "lucide-react";
import { type SubmitEvent, useState } from "react";
import { useNavigate } from "react-router";

import { api, ApiError, body } from "../api/client";
import { insisting } from "../api/lost";
import { useIdempotencyKeys } from "../api/submit";
import type { Campaign, CampaignBody, CampaignPlan } from "../api/types";
import { FaultsContext, focusOn } from "../form/faults";
import { campaignLink, CAMPAIGNS, resourceLink } from "../links";
import { ForRequesters } from "../session/ForRequesters";
import { Empty } from "../ui/Empty";
import { Heading } from "../ui/Heading";
import { ErrorNotice } from "../ui/Notice";
import { Columns, Panel } from "../ui/Panel";
import { briefOf, changeField, type Texts } from "./brief";
import { BriefInputs } from "./BriefInputs";
import { DryRun } from "./DryRun";

export default function NewCampaignPage() {
  return (
    <>
      <Heading title="New campaign" back={{ to: CAMPAIGNS, label: "Campaigns" }}>
        Each wave gets its pull requests once the one before is ready.
      </Heading>
      <ForRequesters>
        <CampaignForm />
      </ForRequesters>
    </>
  );
}

const dryRun = (brief: CampaignBody) =>
  body(
    api.POST("/v1/campaigns", { params: { query: { dryRun: true } }, body: brief }),
  ) as Promise<CampaignPlan>;

const faultsOf = (error: Error | null) => (error instanceof ApiError ? error.faults : []);

function CampaignForm() {
  const [texts, set] = useSetState<Texts>({});
  const { brief, faults } = briefOf(texts);
  // Too dear to repeat while the user types, as a form's plan is.
  const trial = useMutation({
    mutationFn: (sent: CampaignBody) =>
      faults.length > 0 ? Promise.reject(new ApiError("it cannot be read", 0, faults)) : dryRun(sent),
    onError: (error) => faultsOf(error).slice(0, 1).forEach(focusOn),
  });
  const isCurrent = JSON.stringify(trial.variables) === JSON.stringify(brief);
  function run(event: SubmitEvent) {
    event.preventDefault();
    trial.mutate(brief);
  }
  const side =
    trial.data && isCurrent && faults.length === 0 ? (
      <Start key={trial.submittedAt} brief={brief} first={trial.data} />
    ) : (
      <Panel title="Dry run" flush>
        <Empty
          icon={Waves}
          title={trial.data ? "The form has changed since the dry run" : "A dry run comes first"}
        >
          It lists what would change, and writes nothing.
        </Empty>
      </Panel>
    );
  const error = isCurrent ? trial.error : null;
  return (
    <Columns width="minmax(24rem, 55%)" side={side}>
      <form noValidate onSubmit={run}>
        <Stack>
          <FaultsContext value={faultsOf(error)}>
            <BriefInputs change={changeField(texts)} draft={texts} set={(fields) => set(fields as Texts)} />
          </FaultsContext>
          <ErrorNotice title="There is no dry run" error={error} />
          <Group>
            <Button type="submit" variant="default" loading={trial.isPending}>
              Dry run
            </Button>
          </Group>
        </Stack>
      </form>
    </Columns>
  );
}

const membersOf = (plan: CampaignPlan) => plan.resources.map((it) => resourceLink(it)).join();

function Start({ brief, first }: { brief: CampaignBody; first: CampaignPlan }) {
  const [navigate, keys, [plan, setPlan]] = [useNavigate(), useIdempotencyKeys(), useState(first)];
  const start = useMutation({
    async mutationFn() {
      // The start evaluates the selector anew, and must not reach what nobody has seen.
      const latest = await dryRun(brief);
      setPlan(latest);
      if (membersOf(latest) !== membersOf(plan))
        throw new ApiError("other resources match by now, so read the dry run again");
      const params = { header: keys.headerFor(brief) };
      return insisting(() => body(api.POST("/v1/campaigns", { params, body: brief }))) as Promise<Campaign>;
    },
    onSuccess: ({ id }) => navigate(campaignLink(id)),
  });
  return (
    <DryRun plan={plan}>
      <ErrorNotice title="It was not started" error={start.error} />
      <Button loading={start.isPending} onClick={() => start.mutate()}>
        Start campaign
      </Button>
    </DryRun>
  );
}
