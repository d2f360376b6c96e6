import { Box, Text } from "@mantine/core";
import { useState } from "react";

import type { Change, FieldChange, FileChange } from "../api/types";
import { resourceLink } from "../links";
import { Files } from "../ui/Code";
import { type Column, DataTable } from "../ui/DataTable";
import { Value } from "../ui/Value";
import { counted, nameOf } from "../ui/words";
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

const FIELD: Column<FieldChange> = {
  name: "Field",
  grows: true,
  cell: (it) => <span className="mono">{it.field}</span>,
};
const BEFORE: Column<FieldChange> = {
  name: "Before",
  grows: true,
  cell: (it) => <Value of={it.before} tone="bad" />,
};
const AFTER: Column<FieldChange> = {
  name: "After",
  grows: true,
  cell: (it) => <Value of={it.after} tone="good" />,
};
const COLUMNS = { create: [FIELD, AFTER], update: [FIELD, BEFORE, AFTER], delete: [FIELD, BEFORE] };

function Rendered({ change }: { change: Change }) {
  const { action, delivery, fields } = change;
  const [isOpen, setOpen] = useState(false);
  const table = (
    <DataTable
      label={`Fields of ${nameOf(change)}`}
      columns={COLUMNS[action]}
      rows={fields}
      keyOf={(it) => it.field}
    />
  );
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
      {fields.length === 0 ? (
        <Text size="sm" c="dimmed" px="md" pb="sm">
          No field differs.
        </Text>
      ) : action === "update" ? (
        table
      ) : (
        // These are all of its fields.
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>
            {action === "create" ? "Created" : "Removed"}, with {counted(fields.length, "field")}
          </summary>
          {isOpen && table}
        </details>
      )}
    </div>
  );
}
