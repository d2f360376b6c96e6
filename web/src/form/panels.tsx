// The parts that the three forms share.

import { Stack, Textarea, TextInput, type TextInputProps } from "@mantine/core";
import type { ReactNode } from "react";

import type { Product } from "../api/types";
import { Panel } from "../ui/Panel";
import { METADATA, useSpecSchema } from "./content";
import { inputId, useFaultText } from "./faults";
import classes from "./form.module.css";
import type { Fields } from "./json";
import { SchemaForm } from "./SchemaForm";

/** A request's body as it is being written, and a way to replace some of its fields. */
export interface Draft {
  draft: Fields;
  set: (fields: Fields) => void;
}

export const textOf = (value: unknown) => (typeof value === "string" ? value : "");

export function BodyInput({ field, draft, set, ...props }: Draft & { field: string } & TextInputProps) {
  return (
    <TextInput
      id={inputId(field)}
      error={useFaultText(field, true)}
      value={textOf(draft[field])}
      onChange={(event) => set({ [field]: event.currentTarget.value || undefined })}
      autoComplete="off"
      autoCapitalize="off"
      spellCheck={false}
      {...props}
    />
  );
}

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
          <Textarea
            id={inputId("reason")}
            label="Reason"
            description="Reviewers read this in the pull request."
            rows={2}
            resize="vertical"
            error={useFaultText("reason", true)}
            value={textOf(draft.reason)}
            onChange={(event) => set({ reason: event.currentTarget.value || undefined })}
          />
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
