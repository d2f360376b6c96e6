import { Box, Stack, Title } from "@mantine/core";
import { type ReactNode, useId } from "react";

import classes from "./ui.module.css";

interface Props {
  title?: string;
  /** Stands opposite the title. */
  aside?: ReactNode;
  /** The content reaches the edges, as a table does. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, aside, flush, children }: Props) {
  const id = useId();
  return (
    <section className={classes.panel} aria-labelledby={title && id}>
      {title && (
        <header>
          <Title order={2} id={id}>
            {title}
          </Title>
          {aside}
        </header>
      )}
      <Box p={flush ? 0 : "md"}>{children}</Box>
    </section>
  );
}

/** Two columns on a wide screen, and one below the other on a narrow one. */
export function Columns({
  side,
  width = "22rem",
  children,
}: {
  side: ReactNode;
  width?: string;
  children: ReactNode;
}) {
  return (
    <Box className={classes.columns} style={{ "--side": width }}>
      <Stack>{children}</Stack>
      <Stack h="100%">{side}</Stack>
    </Box>
  );
}

/** Names and values. One without a value is left out. */
export function Facts({ of }: { of: [name: string, value: ReactNode][] }) {
  return (
    <dl className={classes.facts}>
      {of.flatMap(([name, value], at) =>
        value ? [<dt key={`name ${at}`}>{name}</dt>, <dd key={at}>{value}</dd>] : [],
      )}
    </dl>
  );
}
