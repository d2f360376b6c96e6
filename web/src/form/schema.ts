// From an XRD's schema to a form, and from the form's data to what is sent.
//
// The service validates. So the form's schema only says which fields there are, and holds nothing
// that would make the form library validate, or write defaults into a manifest.

import type { RJSFSchema } from "@rjsf/utils";

import { type Fields, fieldsOf, isFields } from "./json";

/** The parts of a Kubernetes structural schema that a form shows. */
export interface Schema {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  example?: unknown;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  maxItems?: number;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  "x-kubernetes-int-or-string"?: boolean;
}

const SOURCE = "x-source";

const propertiesOf = (schema: Schema) => Object.entries(schema.properties ?? {});

const entriesOf = ({ additionalProperties }: Schema) =>
  typeof additionalProperties === "object" ? additionalProperties : undefined;

/** Whether it is edited in one input. So is an object of any shape, as JSON. */
export const isLeaf = (schema: Schema) =>
  propertiesOf(schema).length === 0 && !entriesOf(schema) && !schema.items;

/** `schema` without the property at a path. */
export function omitting(schema: Schema, [key, ...rest]: string[]): Schema {
  const kept = propertiesOf(schema).flatMap(([name, field]): [string, Schema][] => {
    if (name !== key) return [[name, field]];
    const remains = rest.length > 0 && omitting(field, rest);
    // With no property left, it would be offered as an object of any shape.
    return remains && !isLeaf(remains) ? [[name, remains]] : [];
  });
  return { ...schema, properties: Object.fromEntries(kept) };
}

export function formSchema(schema: Schema): RJSFSchema {
  const source = { [SOURCE]: { ...schema, properties: undefined } };
  const values = entriesOf(schema);
  if (isLeaf(schema)) return { ...source, type: "string" };
  if (schema.items) return { ...source, type: "array", items: formSchema(schema.items) };
  if (values) return { ...source, type: "object", additionalProperties: formSchema(values) };

  const required = (schema.required ?? []).filter((name) => schema.properties?.[name]?.default === undefined);
  const rank = ([name, field]: [string, Schema]) =>
    (isLeaf(field) ? 0 : 2) + (required.includes(name) ? 0 : 1);
  const ordered = propertiesOf(schema).sort((a, b) => rank(a) - rank(b));
  const properties = Object.fromEntries(ordered.map(([name, field]) => [name, formSchema(field)]));
  return { ...source, type: "object", required, properties };
}

/** What the XRD says about one field of a form's schema. */
export const sourceOf = (schema: RJSFSchema) => fieldsOf(schema[SOURCE]) as Schema;

export const isNumeric = (schema: Schema) => schema.type === "integer" || schema.type === "number";
export const isJson = (schema: Schema) =>
  schema.type !== "string" && !isNumeric(schema) && !schema["x-kubernetes-int-or-string"];

/** Text that is not of the field's type is sent as it is, for the service to refuse by name. */
export function valueOf(text: string, schema: Schema): unknown {
  if (schema.type === "string") return text || undefined;
  if (!text.trim()) return undefined;
  if (isJson(schema)) {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  }
  const isNumber = (isNumeric(schema) ? /^\s*-?(\d+\.?\d*|\.\d+)\s*$/ : /^-?\d+$/).test(text);
  return isNumber && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : text;
}

/** The form's data without what was left blank. What was empty in `old` already stays so. */
export function filledIn(schema: Schema, value: unknown, old?: unknown, isRequired = false): unknown {
  if (isLeaf(schema)) return value;
  if (value === undefined || value === null)
    return isRequired ? filledIn(schema, schema.items ? [] : {}, old, true) : value;
  const filled = Array.isArray(value)
    ? filledItems(schema.items ?? {}, value, old)
    : isFields(value)
      ? filledFields(schema, value, fieldsOf(old), isRequired)
      : undefined;
  if (!filled) return value;
  const isEmpty = (it: unknown) => typeof it === "object" && it !== null && Object.keys(it).length === 0;
  return isEmpty(filled) && !isEmpty(old) && !isRequired ? undefined : filled;
}

function filledItems(schema: Schema, items: unknown[], old: unknown) {
  const filled = items.map((item, at) =>
    filledIn(schema, item, Array.isArray(old) ? old[at] : undefined, true),
  );
  // A blank between others stays, since the service names an item by its position.
  const end = filled.findLastIndex((it) => it !== undefined && it !== null) + 1;
  return filled.slice(0, end).map((it) => it ?? "");
}

function filledFields(schema: Schema, fields: Fields, old: Fields, isRequired: boolean) {
  const schemaOf = (name: string) => schema.properties?.[name] ?? entriesOf(schema) ?? {};
  const fill = (name: string, isNeeded: boolean) =>
    [name, filledIn(schemaOf(name), fields[name], old[name], isNeeded)] as const;
  const isSet = ([, value]: readonly [string, unknown]) => value !== undefined;
  // What "Add" puts into a map, as long as nobody has touched it.
  const isUntouched = (name: string) => /^newKey(-\d+)?$/.test(name) && fields[name] === "" && !(name in old);
  const given = Object.keys(fields)
    .filter((name) => !isUntouched(name))
    .map((name) => fill(name, false))
    .filter(isSet);
  if (given.length === 0 && !isRequired) return {};
  // With its required objects and lists in place, the service names the inputs that are missing within them.
  const needed = (schema.required ?? []).filter((name) => schemaOf(name).default === undefined);
  return Object.fromEntries([...given, ...needed.map((name) => fill(name, true)).filter(isSet)]);
}
