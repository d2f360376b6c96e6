// What the forms edit of a manifest: its spec, labels and annotations.

import { useMemo } from "react";

import type { Product } from "../api/types";
import { pathOf } from "./faults";
import { type Fields, fieldsOf } from "./json";
import { filledIn, omitting, type Schema } from "./schema";
import { keeping } from "./unknown";

const TEXTS: Schema = { type: "object", additionalProperties: { type: "string" } };
export const METADATA: Schema = { properties: { labels: TEXTS, annotations: TEXTS } };

/** It has none of the fields that the service alone writes. */
export const useSpecSchema = ({ schema, takeoverFields }: Product) =>
  useMemo(
    () => takeoverFields.map(pathOf).reduce<Schema>(omitting, { properties: { spec: schema } }),
    [schema, takeoverFields],
  );

export const without = (content: Fields, fields: string[]) => keeping(content, {}, fields.map(pathOf));

export function contentOf(manifest: unknown): Fields {
  const { spec, metadata } = fieldsOf(manifest);
  // Callers may not write these. Left out of both sides of a patch, they stay as they are.
  const editable = (map: unknown) =>
    Object.fromEntries(Object.entries(fieldsOf(map)).filter(([key]) => !key.startsWith("claimdesk.io/")));
  const { labels, annotations } = fieldsOf(metadata);
  return { spec: fieldsOf(spec), labels: editable(labels), annotations: editable(annotations) };
}

export function filledContent(product: Product, draft: Fields, old: Fields) {
  const map = (name: string) => filledIn(TEXTS, draft[name]) as Fields | undefined;
  const allowed = keeping(draft, old, product.takeoverFields.map(pathOf));
  const spec = filledIn(product.schema, allowed.spec, old.spec, true) as Fields | undefined;
  return { spec, labels: map("labels"), annotations: map("annotations") };
}
