import { Anchor, UnstyledButton } from "@mantine/core";
import { Boxes } from "lucide-react";
import { useState } from "react";

import type { Fleet, FleetGroup, Health } from "../api/types";
import { Panel } from "../ui/Panel";
import { HEALTHS, lookOf } from "../ui/Pill";
import { humanized, number } from "../ui/words";
import classes from "./fleet.module.css";

/** In a filter, asks for the resources that have no such value. */
export const NONE = "-";
const ALWAYS_SHOWN: Health[] = ["failing", "progressing", "ready"];
const FEW = 5;

interface Choice {
  chosen?: string;
  onChoice: (value?: string) => void;
}

export function Tiles({ fleet, chosen, onChoice }: { fleet: Fleet } & Choice) {
  const healths = HEALTHS.filter((it) => ALWAYS_SHOWN.includes(it) || it in fleet.health || it === chosen);
  const tiles = [
    { value: undefined, label: "All", count: fleet.total, tone: "quiet", icon: Boxes },
    ...healths.map((value) => ({
      value,
      label: humanized(value),
      count: fleet.health[value] ?? 0,
      ...lookOf(value),
    })),
  ];
  return (
    <div className={classes.tiles} role="group" aria-label="Totals by health">
      {tiles.map(({ value, label, count, tone, icon: Icon }) => (
        <UnstyledButton
          key={label}
          className={classes.tile}
          data-tone={count > 0 ? tone : "quiet"}
          aria-pressed={value === chosen}
          onClick={() => onChoice(value === chosen ? undefined : value)}
        >
          <span className="toned">
            <Icon size={15} /> {label}
          </span>{" "}
          <b>{number(count)}</b>
        </UnstyledButton>
      ))}
    </div>
  );
}

interface Props extends Choice {
  noun: string;
  groups: FleetGroup[];
  titleOf?: (name: string) => string;
}

/** Health for each value of one attribute, those with the most failures first. */
export function Breakdown({ noun, groups, titleOf = (name) => name, chosen, onChoice }: Props) {
  const [isWhole, setWhole] = useState(false);
  const failing = (group: FleetGroup) => group.health.failing ?? 0;
  const sorted = groups.toSorted((a, b) => failing(b) - failing(a) || b.total - a.total);
  const largest = Math.max(...groups.map((it) => it.total));
  const more = groups.length > FEW && (
    <Anchor component="button" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
      {isWhole ? "Show fewer" : `Show all ${number(groups.length)}`}
    </Anchor>
  );
  return (
    <Panel title={`By ${noun}`} aside={more} flush>
      <div className={classes.groups}>
        {sorted.slice(0, isWhole ? undefined : FEW).map((group) => {
          const [value, title] = group.name ? [group.name, titleOf(group.name)] : [NONE, `No ${noun}`];
          const parts = HEALTHS.flatMap((health) =>
            group.health[health] ? [{ health, count: group.health[health] }] : [],
          );
          const told = `${title}: ${parts.map(({ health, count }) => `${number(count)} ${health}`).join(", ")}`;
          return (
            <UnstyledButton
              key={value}
              className={classes.group}
              aria-label={told}
              title={told}
              aria-pressed={value === chosen}
              onClick={() => onChoice(value === chosen ? undefined : value)}
            >
              <span className={classes.name}>{title}</span>
              <span className="toned" data-tone="bad">
                {failing(group) > 0 && `${number(failing(group))} failing`}
              </span>
              <span>{number(group.total)}</span>
              <span className={classes.bar} style={{ width: `${(100 * group.total) / largest}%` }}>
                {parts.map(({ health, count }) => (
                  <i key={health} data-tone={lookOf(health).tone} style={{ flexGrow: count }} />
                ))}
              </span>
            </UnstyledButton>
          );
        })}
      </div>
    </Panel>
  );
}
