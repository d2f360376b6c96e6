import { Anchor, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";

import type { CampaignResource, PlannedResource } from "../api/types";
import { resourceLink } from "../links";
import { StatePill } from "../ui/Pill";
import { nameOf } from "../ui/words";

interface Props {
  resource: CampaignResource | PlannedResource;
  /** Stands before its state. */
  aside: ReactNode;
  children: ReactNode;
}

/** One resource of a wave. */
export function Row({ resource, aside, children }: Props) {
  return (
    <li>
      <Group justify="space-between" gap="xs" px="md" py={8}>
        <div>
          <Anchor component={Link} to={resourceLink(resource)} fw={550}>
            {nameOf(resource)}
          </Anchor>
          <Text size="xs" c="dimmed">
            {[resource.owner, resource.controlPlane].filter(Boolean).join(" on ")}
          </Text>
        </div>
        <Group gap="sm">
          {aside}
          <StatePill state={resource.state} />
        </Group>
      </Group>
      {children}
    </li>
  );
}
