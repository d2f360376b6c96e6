import { VisuallyHidden } from "@mantine/core";
import { Ban } from "lucide-react";
import { useState } from "react";

import type { PartField } from "../api/types";
import { Pill } from "../ui/Pill";
import { Value } from "../ui/Value";
import { counted } from "../ui/words";
import classes from "./preview.module.css";

export function ChangedFields({ fields }: { fields: PartField[] }) {
  return (
    <ul className={classes.fields}>
      {fields.map(({ field, before, after, immutable }) => (
        <li key={field}>
          <span className="mono">{field}:</span> <Value of={before} tone="bad" /> <span aria-hidden>→</span>
          <VisuallyHidden>becomes</VisuallyHidden> <Value of={after} tone="good" />{" "}
          {immutable && (
            <Pill tone="bad" icon={Ban}>
              The provider will refuse this
            </Pill>
          )}
        </li>
      ))}
    </ul>
  );
}

/** These are all of a part's fields, so they start folded. */
export function NewFields({ fields }: { fields: PartField[] }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className={classes.detail} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{counted(fields.length, "field")}</summary>
      {isOpen && (
        <ul className={classes.fields}>
          {fields.map(({ field, after }) => (
            <li key={field}>
              <span className="mono">{field}:</span> <Value of={after} tone="good" />
            </li>
          ))}
        </ul>
      )}
    </details>
  );
}
