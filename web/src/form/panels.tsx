// The parts that the forms share.

import { Stack } from "@mantine/core";
import type { ReactNode } from "react";

import type { Product } from "../api/types";
import { Panel } from "../ui/Panel";
import { TEXTS, useSpecSchema } from "./content";
import { Field } from "./Field";
import classes from "./form.module.css";
import { BodyInput, type Draft, ReasonInput } from "./inputs";
import type { Fields } from "./json";

/** `old` is the content that the draft began with. */
export function SpecPanel({ product, old, draft, set }: Draft & { product: Product; old?: Fields }) {
  return (
    <Panel title="Configuration">
      <Field
        schema={useSpecSchema(product)}
        path={["spec"]}
        title="Spec"
        isRequired
        value={draft.spec}
        old={old?.spec}
        example={product.example.spec}
        onChange={(spec) => set({ spec })}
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
  const texts = (name: string, title: string) => (
    <Field
      schema={TEXTS}
      path={[name]}
      title={title}
      value={draft[name]}
      onChange={(value) => set({ [name]: value })}
    />
  );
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
        {texts("labels", "Labels")}
        {texts("annotations", "Annotations")}
      </Stack>
    </Panel>
  );
}
