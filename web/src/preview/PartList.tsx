import { type LucideIcon, Pencil, Plus, Trash2, Unlink } from "lucide-react";

import type { PartAction, PartChange } from "../api/types";
import { Pill, type Tone } from "../ui/Pill";
import { capitalized } from "../ui/words";
import { ChangedFields, NewFields } from "./PartFields";
import classes from "./preview.module.css";
import { type Branch, isLoss } from "./tree";

const MARKS: Record<PartAction, { tone: Tone; icon: LucideIcon; effect?: string }> = {
  delete: { tone: "bad", icon: Trash2, effect: "Deleted, with whatever it holds in the cloud." },
  orphan: { tone: "warn", icon: Unlink, effect: "Left in the cloud, and no longer part of this resource." },
  update: { tone: "busy", icon: Pencil },
  create: { tone: "good", icon: Plus },
};

/** Parts, each with those that it holds. */
export function PartList({ label, branches }: { label?: string; branches: Branch[] }) {
  if (branches.length === 0) return null;
  return (
    <ul className={classes.parts} aria-label={label}>
      {branches.map(({ key, name, kind, change, children }) => (
        <li key={key}>
          {change ? (
            <Changed part={change} />
          ) : (
            <div className={classes.part} data-muted>
              {kind && <Pill>Unchanged</Pill>} {kind} <span className="mono">{name}</span>
            </div>
          )}
          <PartList branches={children} />
        </li>
      ))}
    </ul>
  );
}

function Changed({ part }: { part: PartChange }) {
  const { action, kind, name, externalName, fields, withheld } = part;
  const { tone, icon, effect } = MARKS[action];
  return (
    <div className={classes.part} data-tone={tone} data-lost={isLoss(part) || undefined}>
      <div>
        <Pill tone={tone} icon={icon}>
          {capitalized(action)}
        </Pill>{" "}
        <b>{kind}</b>{" "}
        {withheld ? <i>in a namespace that you may not read</i> : <span className="mono">{name}</span>}
      </div>
      {externalName && (
        <div className={classes.detail}>
          External name: <span className="mono">{externalName}</span>
        </div>
      )}
      {effect && <div className={`${classes.detail} toned`}>{effect}</div>}
      {fields.length > 0 &&
        (action === "create" ? <NewFields fields={fields} /> : <ChangedFields fields={fields} />)}
    </div>
  );
}
