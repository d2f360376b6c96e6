import { Stack, Text } from "@mantine/core";

import type { Resource } from "../api/types";
import { Names } from "../ui/Code";
import { Panel } from "../ui/Panel";

/** How it gets from Git to the cluster. */
export function DeliveryPanel({ resource: { git, sources, unknown } }: { resource: Resource }) {
  if (!git) return null;
  const list = (title: string, names: string[]) =>
    names.length > 0 && (
      <Stack gap={4}>
        <Text size="sm" c="dimmed">
          {title}
        </Text>
        <Names label={title} names={names} />
      </Stack>
    );
  return (
    <Panel title="Delivery">
      <Stack gap="sm">
        <Text size="sm">{git.delivery ?? "No known delivery applies it."}</Text>
        {list("Source files", sources)}
        {list("Unknown fields", unknown)}
        {unknown.length > 0 && (
          <Text size="xs" c="dimmed">
            Their values come from where Claimdesk cannot read, such as a Secret. A change leaves them alone.
          </Text>
        )}
      </Stack>
    </Panel>
  );
}
