import { Button, Menu } from "@mantine/core";
import { ArrowRightLeft } from "lucide-react";
import { Link } from "react-router";

import { useCatalog } from "../api/queries";
import type { ResourceId } from "../api/types";
import { moveLink } from "../links";

/** For a claim: the composites that could take its place. */
export function MoveMenu({ resource }: { resource: ResourceId }) {
  const products = useCatalog(resource.controlPlane).data?.products ?? [];
  const isClaim = products.some((it) => it.id === resource.product && it.shape === "claim");
  const successors = products.filter((it) => it.shape === "namespaced_composite" && it.canTakeOver);
  if (!isClaim || successors.length === 0) return null;
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button variant="default" leftSection={<ArrowRightLeft size={15} />}>
          Move
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {successors.map(({ id, title }) => (
          <Menu.Item key={id} component={Link} to={moveLink(resource, id)}>
            To {title}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
