import { Stack, Text } from "@mantine/core";

import type { Change, Preview, ResourceId } from "../api/types";
import { resourceLink } from "../links";
import { Notice } from "../ui/Notice";
import { nameOf, sentence } from "../ui/words";
import { PartList } from "./PartList";
import classes from "./preview.module.css";
import { treeOf } from "./tree";

export const hasPreview = (change: Change): change is Change & { preview: Preview } =>
  Boolean(change.preview);

/** What each change does to the parts of its resource. */
export function Previews({ changes }: { changes: Change[] }) {
  return (
    <Stack>
      {changes.filter(hasPreview).map((change) => (
        <Stack key={resourceLink(change)} gap={8}>
          {changes.length > 1 && (
            <Text size="sm" fw={600}>
              {nameOf(change)}
            </Text>
          )}
          <PreviewOf resource={change} preview={change.preview} />
        </Stack>
      ))}
    </Stack>
  );
}

export function PreviewOf({ resource, preview }: { resource: ResourceId; preview: Preview }) {
  return (
    <>
      <Caveats preview={preview} />
      <PartList label={`Parts of ${nameOf(resource)}`} branches={treeOf(preview)} />
    </>
  );
}

/** How far the parts can be relied on, or why there are none. */
function Caveats({ preview: { source, complete, failed, why, parts } }: { preview: Preview }) {
  const reasons = why && (
    <ul className={classes.reasons} aria-label="Reasons">
      {why.split("\n").map((line, at) => (
        <li key={at}>{sentence(line)}</li>
      ))}
    </ul>
  );
  return (
    <>
      {source === "simulated" && (
        <Text size="sm" c="dimmed">
          These parts are simulated: the sandbox makes them, and no function was called.
        </Text>
      )}
      {failed ? (
        <Notice tone="bad" title="The preview failed">
          {reasons}
        </Notice>
      ) : !source ? (
        <Notice tone="quiet" title="There is no preview">
          {reasons}
        </Notice>
      ) : !complete ? (
        <Notice tone="warn" title="The preview is incomplete">
          {reasons}
        </Notice>
      ) : (
        parts.length === 0 && <Text size="sm">No part changes.</Text>
      )}
    </>
  );
}
