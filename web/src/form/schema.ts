// What a form reads from an XRD's schema. The service validates.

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
  "x-kubernetes-preserve-unknown-fields"?: boolean;
}

export const OPEN_OBJECT: Schema = { type: "object" };

const propertiesOf = (schema: Schema) => Object.entries(schema.properties ?? {});

export const entriesOf = ({ additionalProperties }: Schema) =>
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

/** Whether it takes fields beside those that it declares. */
export const isOpen = (schema: Schema) =>
  schema["x-kubernetes-preserve-unknown-fields"] === true || schema.additionalProperties === true;

/** The properties that the user has to fill in. */
export const requiredOf = (schema: Schema) =>
  (schema.required ?? []).filter((name) => schema.properties?.[name]?.default === undefined);

/** Single inputs come before groups, and among each the required ones first. */
export function orderedProperties(schema: Schema) {
  const required = requiredOf(schema);
  const rank = ([name, field]: [string, Schema]) =>
    (isLeaf(field) ? 0 : 2) + (required.includes(name) ? 0 : 1);
  return propertiesOf(schema).sort((a, b) => rank(a) - rank(b));
}

export const isNumeric = (schema: Schema) => schema.type === "integer" || schema.type === "number";
export const isJson = (schema: Schema) =>
  schema.type !== "string" && !isNumeric(schema) && !schema["x-kubernetes-int-or-string"];
