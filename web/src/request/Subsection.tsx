import { Title } from "@mantine/core";
import { type ReactNode, useId } from "react";

import classes from "./request.module.css";

/** A titled stretch of a flush panel. */
export function Subsection({ title, children }: { title: string; children: ReactNode }) {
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
