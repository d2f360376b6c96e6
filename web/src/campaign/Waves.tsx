import { NativeSelect } from "@mantine/core";
import { type ReactNode, useState } from "react";

import { Subsection } from "../request/Subsection";
import { useSlice } from "../ui/paging";
import { Panel } from "../ui/Panel";
import { humanized, number } from "../ui/words";
import classes from "./campaign.module.css";

const ROWS = 50;

interface Props<T> {
  /** In the order of their waves. */
  resources: T[];
  /** The wave to open at. */
  current?: number | null;
  row: (resource: T) => ReactNode;
}

/** A campaign's resources under their waves, a page at a time, since there may be a thousand. */
export function Waves<T extends { wave: number; state: string }>({ resources, current, row }: Props<T>) {
  const [state, setState] = useState("");
  const having = (wanted: string) => resources.filter((it) => !wanted || it.state === wanted);
  const first = Math.max(
    0,
    resources.findIndex((it) => it.wave === current),
  );
  const { shown, bar, rewind } = useSlice(having(state), ROWS, first);
  const choices = [...new Set(["", ...resources.map((it) => it.state), state])].sort().map((value) => ({
    value,
    label: `${value ? humanized(value) : "Any state"} (${number(having(value).length)})`,
  }));
  const filter = (
    <NativeSelect
      aria-label="State"
      size="xs"
      data={choices}
      value={state}
      onChange={(event) => {
        setState(event.currentTarget.value);
        rewind();
      }}
    />
  );
  return (
    <Panel title="Waves" aside={filter} flush>
      {[...new Set(shown.map((it) => it.wave))].map((wave) => (
        <Subsection key={wave} title={`Wave ${wave}`}>
          <ul className={classes.rows}>{shown.filter((it) => it.wave === wave).map(row)}</ul>
        </Subsection>
      ))}
      {bar}
    </Panel>
  );
}
