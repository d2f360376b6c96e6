import { Box, Text, Title } from "@mantine/core";
import { type ReactNode, useId, useState } from "react";

import type { Change, FieldChange, FileChange } from "../api/types";
import { resourceLink } from "../links";
import { Files } from "../ui/Code";
import { type Column, DataTable } from "../ui/DataTable";
import { counted, nameOf } from "../ui/words";
import classes from "./request.module.css";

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
      <Part title="Rendered difference">
        {changes.map((it) => (
          <Rendered key={resourceLink(it)} change={it} />
        ))}
      </Part>
      {files.length > 0 && (
        <Part title="Files">
          <Files files={files} whole={whole} />
        </Part>
      )}
    </>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  const id = useId();
  return (
    <div role="group" aria-labelledby={id} className={classes.part}>
      <Title order={3} id={id} fz="sm" px="md" pt="sm">
        {title}
      </Title>
      {children}
    </div>
  );
}

const FIELD: Column<FieldChange> = {
  name: "Field",
  grows: true,
  cell: (it) => <span className="mono">{it.field}</span>,
};
const BEFORE: Column<FieldChange> = { name: "Before", grows: true, cell: (it) => value(it.before, "bad") };
const AFTER: Column<FieldChange> = { name: "After", grows: true, cell: (it) => value(it.after, "good") };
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

/** Text that would pass for a value of another type, or whose ends cannot be seen. */
const NEEDS_QUOTES = /^$|^\s|\s$|^["[{]|^(true|false|null|-?[\d.]+(e[-+]?\d+)?)$/;

function value(it: unknown, tone: "bad" | "good") {
  if (it === null || it === undefined)
    return (
      <Text span inherit c="dimmed">
        not set
      </Text>
    );
  const isPlain = typeof it === "string" && (it.trim().includes("\n") || !NEEDS_QUOTES.test(it));
  return (
    <span className="mono prose toned" data-tone={tone}>
      {isPlain ? it : JSON.stringify(it)}
    </span>
  );
}
