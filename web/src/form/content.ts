// What the forms edit of a manifest: its spec, labels and annotations.

import { useMemo } from "react";

import type { Product } from "../api/types";
import { pathOf } from "./faults";
import { filledIn } from "./filled";
import { type Fields, fieldsOf, mergePatch, nullPatch } from "./json";
import { omitting, type Schema } from "./schema";
import { keeping } from "./unknown";

export const TEXTS: Schema = { type: "object", additionalProperties: { type: "string" } };

/** It has none of the fields that the service alone writes. */
export const useSpecSchema = ({ schema, takeoverFields }: Product) =>
  useMemo(
    () => takeoverFields.map((it) => pathOf(it).slice(1)).reduce<Schema>(omitting, schema),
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

/** What a draft says of a manifest. The fields that the service alone writes stay as they are in `old`. */
export function filledContent(product: Product, draft: Fields, old: Fields = {}) {
  const spec = filledIn(product.schema, draft.spec, ["spec"], true);
  const labels = filledIn(TEXTS, draft.labels, ["labels"]);
  const annotations = filledIn(TEXTS, draft.annotations, ["annotations"]);
  const content = { spec: spec.value, labels: labels.value, annotations: annotations.value };
  return {
    content: keeping(content, old, product.takeoverFields.map(pathOf)),
    faults: [...spec.faults, ...labels.faults, ...annotations.faults],
  };
}

/** The fields of a body that turn `old` into what a draft says. */
export function difference(product: Product, draft: Fields, old: Fields) {
  const { content, faults } = filledContent(product, draft, old);
  const patchOf = (part: string) => mergePatch(fieldsOf(old[part]), fieldsOf(content[part]));
  const nulls = nullPatch(old.spec, content.spec, "/spec");
  const fields: Fields = {
    ...draft,
    spec: patchOf("spec"),
    labels: patchOf("labels"),
    annotations: patchOf("annotations"),
    patch: nulls.length > 0 ? nulls : undefined,
  };
  return { fields, faults };
}
