import { Button, Group } from "@mantine/core";

import { Notice } from "../ui/Notice";
import type { Keeping } from "./useDraft";

export function RestoredNotice({ isRestored, discard }: Keeping) {
  if (!isRestored) return null;
  return (
    <Notice tone="quiet">
      <Group justify="space-between" gap="xs">
        This is the draft that you began earlier.
        <Button size="compact-xs" variant="default" onClick={discard}>
          Discard draft
        </Button>
      </Group>
    </Notice>
  );
}
