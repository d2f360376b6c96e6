import { ActionIcon, CopyButton, Group, Stack, Text } from "@mantine/core";
import { Check, Copy } from "lucide-react";

import type { Resource } from "../api/types";
import { Panel } from "../ui/Panel";
import { shown } from "../ui/words";

/** What Crossplane itself keeps in a status. */
const MACHINERY = [
  "conditions",
  "connectionDetails",
  "claimConditionTypes",
  "crossplane",
  "observedGeneration",
];
const MOST = 30;

type Output = [name: string, value: string];

function leaves(value: unknown, name: string): Output[] {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return [[name, shown(value)]];
  return Object.entries(value).flatMap(([key, inner]) => leaves(inner, `${name}.${key}`));
}

function outputsOf({ connection, status }: Resource): Output[] {
  const endpoints =
    connection?.endpoints.map(({ field, address }): Output => [field.replace(/^status\./, ""), address]) ??
    [];
  const secrets =
    connection?.secrets.map(({ namespace, name }): Output => [
      "Secret",
      namespace ? `${namespace}/${name}` : name,
    ]) ?? [];
  const fields = Object.entries(status ?? {}).flatMap(([key, value]) =>
    MACHINERY.includes(key) ? [] : leaves(value, key),
  );
  return [
    ...endpoints,
    ...secrets,
    ...fields.filter(([name]) => !endpoints.some(([known]) => known === name)),
  ];
}

export function Outputs({ resource }: { resource: Resource }) {
  const outputs = outputsOf(resource);
  const rest = outputs.slice(MOST);
  return (
    <Panel title="Outputs">
      <Stack gap="xs">
        {outputs.slice(0, MOST).map(line)}
        {rest.length > 0 && (
          <details>
            <summary>{rest.length} more</summary>
            <Stack gap="xs" mt="xs">
              {rest.map(line)}
            </Stack>
          </details>
        )}
        {outputs.length === 0 && (
          <Text size="sm" c="dimmed">
            It reports none.
          </Text>
        )}
      </Stack>
    </Panel>
  );
}

function line([name, value]: Output, at: number) {
  return (
    <Group key={at} justify="space-between" wrap="nowrap" gap="xs">
      <div>
        <Text size="xs" c="dimmed">
          {name}
        </Text>
        <span className="mono">{value}</span>
      </div>
      <CopyButton value={value}>
        {({ copied, copy }) => (
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label={copied ? "Copied" : `Copy ${name}`}
            onClick={copy}
          >
            {copied ? <Check size={15} /> : <Copy size={15} />}
          </ActionIcon>
        )}
      </CopyButton>
    </Group>
  );
}
