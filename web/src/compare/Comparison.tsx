import { Anchor, Checkbox, Group, Text } from "@mantine/core";
import { useSet } from "@mantine/hooks";
import { SearchX } from "lucide-react";
import { Link } from "react-router";

import { useProductTitle } from "../api/queries";
import type { RequestBody, ResourceId } from "../api/types";
import { resourceLink } from "../links";
import { ProposalButton } from "../proposal/ProposalButton";
import { Subsection } from "../request/Subsection";
import { useRight } from "../session/me";
import { Empty } from "../ui/Empty";
import { useSlice } from "../ui/paging";
import { Panel } from "../ui/Panel";
import { Pill } from "../ui/Pill";
import { counted } from "../ui/words";
import type { Pair } from "./pairs";
import { SpecDifferences } from "./SpecDifferences";

/** Each pair that is shown takes two reads. */
const PAIRS_A_PAGE = 20;

export interface Environment {
  controlPlane: string;
  namespace: string;
}

function promotion({ controlPlane, product, namespace, name }: ResourceId, to: Environment): RequestBody {
  const place = { controlPlane: to.controlPlane, namespace: namespace && to.namespace };
  return { action: "apply", product, name, ...place, from: { controlPlane, namespace, name } };
}

export function Comparison({ pairs, to }: { pairs: Pair[]; to: Environment }) {
  const [titleOf, mayRequest, ticked] = [useProductTitle(), useRight("request"), useSet<string>()];
  const { shown, bar } = useSlice(pairs, PAIRS_A_PAGE);
  if (pairs.length === 0)
    return <Empty icon={SearchX} title="Neither has a resource in Git that you may read" />;

  const changes = pairs.flatMap(({ key, source }) =>
    source && ticked.has(key) ? promotion(source, to) : [],
  );
  const promote = mayRequest && (
    <ProposalButton
      title={`Promote ${counted(changes.length, "resource")} to ${to.namespace}?`}
      about="Each is created in the target, or has its spec replaced there. All go into one pull request."
      verb="Request promotion"
      body={{ changes }}
      variant="filled"
      size="xs"
      disabled={changes.length === 0}
    >
      Promote{changes.length > 0 && ` ${changes.length}`}
    </ProposalButton>
  );
  return (
    <Panel title="Resources" aside={promote} flush>
      {shown.map(({ key, product, name, source, target }) => (
        <Subsection key={key} title={`${name} (${titleOf(product)})`}>
          <Group px="md" pt={6} pb="sm">
            {mayRequest && source && (
              <Checkbox
                label="Promote"
                aria-label={`Promote ${name} (${titleOf(product)})`}
                checked={ticked.has(key)}
                onChange={(event) => (event.currentTarget.checked ? ticked.add(key) : ticked.delete(key))}
              />
            )}
            <Side label="Source" resource={source} />
            <Side label="Target" resource={target} />
            {!(source && target) && <Pill tone="warn">Only in the {source ? "source" : "target"}</Pill>}
          </Group>
          {source && target && <SpecDifferences source={source} target={target} />}
        </Subsection>
      ))}
      {bar}
    </Panel>
  );
}

function Side({ label, resource }: { label: string; resource?: ResourceId }) {
  return (
    resource && (
      <Text size="sm">
        <Anchor inherit component={Link} to={resourceLink(resource)}>
          {label}
        </Anchor>
      </Text>
    )
  );
}
