import { Box, Text } from "@mantine/core";

import type { Change, FileChange } from "../api/types";
import { resourceLink } from "../links";
import { Files } from "../ui/Code";
import { nameOf } from "../ui/words";
import { FieldChanges } from "./FieldChanges";
import { Subsection } from "./Subsection";

interface Props {
  changes: Change[];
  files: FileChange[];
  /** Shows a new file as it will read, and not as a diff. */
  whole?: boolean;
}

/** What changes in the objects, and apart from that in the files, which may be patches or Helm values. */
export function Difference({ changes, files, whole }: Props) {
  return (
    <>
      <Subsection title="Rendered difference">
        {changes.map((it) => (
          <Rendered key={resourceLink(it)} change={it} />
        ))}
      </Subsection>
      {files.length > 0 && (
        <Subsection title="Files">
          <Files files={files} whole={whole} />
        </Subsection>
      )}
    </>
  );
}

function Rendered({ change }: { change: Change }) {
  const { action, delivery, fields } = change;
  return (
    <div>
      <Box px="md" py={8}>
        <Text size="sm">{nameOf(change)}</Text>
        {delivery && (
          <Text size="xs" c="dimmed">
            Delivered by {delivery}
          </Text>
        )}
      </Box>
      <FieldChanges label={`Fields of ${nameOf(change)}`} action={action} fields={fields} />
    </div>
  );
}
