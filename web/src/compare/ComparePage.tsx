import { Button, Group } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { GitCompareArrows } from "lucide-react";
import type { SubmitEvent } from "react";

import { useControlPlanes, useEnvironment } from "../api/queries";
import { BodyInput, PlaneInput } from "../form/inputs";
import { Empty } from "../ui/Empty";
import { useFilters } from "../ui/filters";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Comparison, type Environment } from "./Comparison";
import { pairsOf } from "./pairs";

const NAMES = ["from", "fromPlane", "to", "toPlane"] as const;
type Choice = Partial<Record<(typeof NAMES)[number], string>>;

export default function ComparePage() {
  const { filters, change } = useFilters(NAMES);
  const [usual] = useControlPlanes();
  const { from, to, fromPlane = usual, toPlane = usual } = filters;
  const key = JSON.stringify(filters);
  return (
    <>
      <Heading title="Compare" back={{ to: "/fleet", label: "Fleet" }}>
        What two environments have in Git, paired by product and name.
      </Heading>
      <Chooser
        key={`choice ${key}`}
        chosen={filters}
        onChoice={(it) => change({ ...it, fromPlane: it.fromPlane ?? usual, toPlane: it.toPlane ?? usual })}
      />
      {from && to && fromPlane && toPlane ? (
        <Environments
          key={key}
          from={{ namespace: from, controlPlane: fromPlane }}
          to={{ namespace: to, controlPlane: toPlane }}
        />
      ) : (
        <Empty icon={GitCompareArrows} title="Name two namespaces">
          Resources are promoted from the source to the target.
        </Empty>
      )}
    </>
  );
}

function Chooser({ chosen, onChoice }: { chosen: Choice; onChoice: (choice: Choice) => void }) {
  const [draft, set] = useSetState(chosen);
  const form = { draft, set, flex: "1 1 11rem" };
  function submit(event: SubmitEvent) {
    event.preventDefault();
    onChoice(draft);
  }
  return (
    <Panel>
      <form onSubmit={submit}>
        <Group align="flex-end" gap="sm">
          <BodyInput field="from" label="Source namespace" {...form} />
          <PlaneInput field="fromPlane" label="Source control plane" {...form} />
          <BodyInput field="to" label="Target namespace" {...form} />
          <PlaneInput field="toPlane" label="Target control plane" {...form} />
          <Button type="submit" variant="default">
            Compare
          </Button>
        </Group>
      </form>
    </Panel>
  );
}

function Environments({ from, to }: { from: Environment; to: Environment }) {
  const [sources, targets] = [useEnvironment(from), useEnvironment(to)];
  return (
    <Loaded query={sources}>
      {(left) => (
        <Loaded query={targets}>{(right) => <Comparison pairs={pairsOf(left, right)} to={to} />}</Loaded>
      )}
    </Loaded>
  );
}
