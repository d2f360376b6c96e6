import { deepEquals } from "@rjsf/utils";

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

/** The JSON Merge Patch that turns `old` into `next`. Undefined when they are the same. */
export function mergePatch(old: Fields, next: Fields): Fields | undefined {
  const keys = [...new Set([...Object.keys(next), ...Object.keys(old)])];
  const changed = keys.filter((key) => !deepEquals(old[key], next[key]));
  const patchOf = (from: unknown, to: unknown) =>
    isFields(from) && isFields(to) ? mergePatch(from, to) : (to ?? null);
  return changed.length > 0
    ? Object.fromEntries(changed.map((key) => [key, patchOf(old[key], next[key])]))
    : undefined;
}

/** `fields` with one value set, at a path such as `spec.network.cidr`. */
export function withValue(fields: Fields, [key = "", ...rest]: string[], value: unknown): Fields {
  return { ...fields, [key]: rest.length > 0 ? withValue(fieldsOf(fields[key]), rest, value) : value };
}

/** `old` with a JSON Merge Patch applied. */
export function patched(old: Fields, patch: Fields): Fields {
  const apply = (key: string, value: unknown) =>
    isFields(value) ? patched(fieldsOf(old[key]), value) : (value ?? undefined);
  return {
    ...old,
    ...Object.fromEntries(Object.entries(patch).map(([key, value]) => [key, apply(key, value)])),
  };
}
