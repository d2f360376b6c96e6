import { Stack, Text } from "@mantine/core";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { ApiError } from "../api/client";
import type { Fault } from "../api/types";
import type { Tone } from "./Pill";
import classes from "./ui.module.css";
import { sentence } from "./words";

const ICONS = { good: CircleCheck, busy: Info, quiet: Info, warn: TriangleAlert, bad: CircleAlert };

interface Props {
  tone: Tone;
  title?: string;
  role?: "alert" | "status";
  children?: ReactNode;
}

export function Notice({ tone, title, role, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div className={classes.notice} data-tone={tone} role={role}>
      <Icon size={17} />
      <Stack gap={4} flex={1} miw={0}>
        {title && (
          <Text inherit fw={600} className="toned">
            {title}
          </Text>
        )}
        {children}
      </Stack>
    </div>
  );
}

export function faultText({ message, hint }: Fault) {
  return hint ? `${sentence(message)} ${sentence(hint)}` : sentence(message);
}

export function FaultLine({ fault }: { fault: Fault }) {
  return (
    <span>
      {fault.field && <span className="mono">{fault.field}: </span>}
      {faultText(fault)}
    </span>
  );
}

/** Nothing while there is no error. */
export function ErrorNotice({ error, title }: { error: Error | null; title?: string }) {
  if (!error) return null;
  const faults = error instanceof ApiError ? error.faults : [];
  return (
    <Notice tone="bad" title={title} role="alert">
      {faults.length > 0
        ? faults.map((fault, at) => <FaultLine key={at} fault={fault} />)
        : sentence(error.message)}
    </Notice>
  );
}
