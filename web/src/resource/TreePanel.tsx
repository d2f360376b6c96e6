import { Box, Group, Stack, Text, Title } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { CircleDashed } from "lucide-react";
import { lazy, Suspense, useMemo, useState } from "react";

import { useTree } from "../api/queries";
import type { Resource, TreeNode } from "../api/types";
import { addressOf } from "../links";
import { Empty } from "../ui/Empty";
import { Loaded, Loading } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Pill } from "../ui/Pill";
import { Time } from "../ui/Time";
import { sentence, shown } from "../ui/words";
import { PartButton } from "./PartButton";
import { culprit, flattened, lookOfPart, partOf, stateOf } from "./parts";
import classes from "./resource.module.css";

const Graph = lazy(() => import("./Graph"));

const REMARKS: Partial<Record<string, string>> = {
  absent: "Something refers to it, but it does not exist.",
  unreadable: "Claimdesk may not read it.",
  not_inspected: "Claimdesk never reads a Secret.",
  withheld: "It is in a namespace that you may not read.",
  former: "Nothing refers to it any more, and it has yet to go.",
  wrapped: "This is how its provider last saw it.",
};

export function TreePanel({ resource }: { resource: Resource }) {
  const tree = useTree(addressOf(resource));
  const lack = tree.data?.warningsUnavailable;
  return (
    <Panel
      title="Parts"
      flush
      aside={
        lack && (
          <Text size="xs" c="dimmed">
            Warning events may be lacking: {lack}
          </Text>
        )
      }
    >
      <Loaded query={tree}>
        {({ root, diagnosis }) =>
          root ? (
            <Parts node={root} named={diagnosis?.resource} />
          ) : (
            <Empty icon={CircleDashed} title="Nothing of it is on the cluster" />
          )
        }
      </Loaded>
    </Panel>
  );
}

function Parts({ node, named }: { node: TreeNode; named?: string }) {
  const root = useMemo(() => partOf(node), [node]);
  const [chosen, onSelect] = useState<string>();
  const parts = flattened(root);
  const part = parts.find((it) => it.id === chosen) ?? culprit(root, named);
  // A graph that fits a phone cannot be read.
  const isNarrow = useMediaQuery("(max-width: 40em)", false, { getInitialValueInEffect: false });
  return (
    <div className={classes.tree}>
      {isNarrow ? (
        <Stack gap={6} p="sm">
          {parts.map((it) => (
            <Box key={it.id} pl={it.depth * 16}>
              <PartButton part={it} selected={part.id} onSelect={onSelect} />
            </Box>
          ))}
        </Stack>
      ) : (
        <Suspense fallback={<Loading />}>
          <Graph root={root} selected={part.id} onSelect={onSelect} />
        </Suspense>
      )}
      <PartDetails node={part.node} />
    </div>
  );
}

function PartDetails({ node }: { node: TreeNode }) {
  const { kind, name, apiVersion, role, diagnosis, conditions, warnings, mismatches } = node;
  const remark = REMARKS[node.presence] ?? REMARKS[node.relation];
  return (
    <Stack gap="sm" className={classes.details} role="region" aria-label="The chosen part" tabIndex={0}>
      <div>
        <Group justify="space-between" gap="xs">
          <Title order={3}>{kind}</Title>
          <Pill {...lookOfPart(node)}>{stateOf(node)}</Pill>
        </Group>
        <div className="mono">{name}</div>
        <Text size="xs" c="dimmed">
          {[apiVersion, role].filter(Boolean).join(" · ")}
        </Text>
      </div>
      {diagnosis ? (
        <Text size="sm">{sentence(diagnosis.summary)}</Text>
      ) : (
        remark && <Text size="sm">{remark}</Text>
      )}
      {conditions.map(({ type, status, reason, message, outdated, lastTransitionTime }) => (
        <Entry
          key={type}
          title={`${type}: ${status}`}
          remark={reason + (outdated ? ", of an earlier spec" : "")}
          at={lastTransitionTime}
          text={message}
        />
      ))}
      {mismatches.map(({ field, wanted, reported }) => (
        <Entry
          key={field}
          title={field}
          remark="differs in the cloud"
          text={`wanted ${shown(wanted)}, reported ${shown(reported)}`}
        />
      ))}
      {warnings.map(({ reason, message, lastSeen }, at) => (
        <Entry key={at} title="Warning" remark={reason} at={lastSeen} text={message} />
      ))}
    </Stack>
  );
}

function Entry({
  title,
  remark,
  at,
  text,
}: {
  title: string;
  remark: string;
  at?: string | null;
  text: string;
}) {
  return (
    <div className={classes.entry}>
      <Text size="xs" c="dimmed">
        <Text span inherit fw={600} c="var(--mantine-color-text)">
          {title}
        </Text>
        {remark && ` · ${remark}`}
        {at && (
          <>
            {" "}
            · <Time at={at} />
          </>
        )}
      </Text>
      {text && (
        <Text size="xs" c="dimmed" className="prose">
          {text}
        </Text>
      )}
    </div>
  );
}
