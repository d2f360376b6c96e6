// The parts that the forms share.

import { Stack } from "@mantine/core";
import type { ReactNode } from "react";

import type { Product } from "../api/types";
import { Panel } from "../ui/Panel";
import { METADATA, useSpecSchema } from "./content";
import classes from "./form.module.css";
import { BodyInput, type Draft, ReasonInput } from "./inputs";
import { SchemaForm } from "./SchemaForm";

export function SpecPanel({ product, draft, set }: Draft & { product: Product }) {
  return (
    <Panel title="Configuration">
      <SchemaForm
        schema={useSpecSchema(product)}
        value={{ spec: draft.spec }}
        onChange={({ spec }) => set({ spec })}
      />
    </Panel>
  );
}

export function RequestPanel({
  draft,
  set,
  lifetimeHint,
  children,
}: Draft & { lifetimeHint: string; children?: ReactNode }) {
  return (
    <Panel title="Request">
      <Stack gap="sm">
        <div className={classes.grid}>
          <ReasonInput {...{ draft, set }} />
          <BodyInput
            field="ttl"
            label="Lifetime"
            placeholder="Such as 36h or 7d"
            description={lifetimeHint}
            {...{ draft, set }}
          />
          {children}
        </div>
        <SchemaForm
          schema={METADATA}
          value={{ labels: draft.labels, annotations: draft.annotations }}
          onChange={({ labels, annotations }) => set({ labels, annotations })}
        />
      </Stack>
    </Panel>
  );
}
