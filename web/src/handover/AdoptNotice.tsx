import { Group } from "@mantine/core";

import type { ResourceId } from "../api/types";
import { ProposalButton } from "../proposal/ProposalButton";
import { Notice } from "../ui/Notice";
import { nameOf } from "../ui/words";

export function AdoptNotice({ resource, mayRequest }: { resource: ResourceId; mayRequest: boolean }) {
  const { controlPlane, product, namespace, name } = resource;
  return (
    <Notice tone="warn">
      <Group justify="space-between" gap="xs">
        Git does not have it, so it cannot be changed or deleted here.
        {mayRequest && (
          <ProposalButton
            title={`Adopt ${nameOf(resource)}?`}
            about="This writes it to Git as the cluster has it. Nothing changes in the cloud."
            verb="Request adoption"
            body={{ action: "adopt", controlPlane, product, namespace, name }}
            size="xs"
          >
            Adopt
          </ProposalButton>
        )}
      </Group>
    </Notice>
  );
}
