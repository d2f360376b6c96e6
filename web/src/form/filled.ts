// From a draft to the value that is planned and sent.

import type { Fault } from "../api/types";
import { fieldName, type Path } from "./faults";
import { type Fields, fieldsOf, isEmpty, isFields } from "./json";
import { entriesOf, isLeaf, OPEN_OBJECT, requiredOf, type Schema } from "./schema";
import { keyFault, MORE, readText, rowsOf, typedText } from "./typed";

/** A draft without what was left blank, and the faults of what cannot be sent at all. */
export function filledIn(schema: Schema, draft: unknown, path: Path, isRequired = false) {
  const faults: Fault[] = [];
  const refuse = (at: Path, message: string) =>
    faults.push({ field: fieldName(at), code: "invalid", message });

  function read(text: string, schema: Schema, path: Path) {
    const { value, error } = readText(text, schema);
    if (error) refuse(path, error);
    return value;
  }

  function fill(schema: Schema, value: unknown, path: Path, isRequired: boolean): unknown {
    const text = typedText(value);
    if (text !== undefined) return read(text, schema, path);
    if (isLeaf(schema)) return value;
    if (value === undefined) return isRequired ? fill(schema, schema.items ? [] : {}, path, true) : value;
    // Left out, it would get its default in place of what the form shows.
    const stays = isRequired || isEmpty(value) || schema.default !== undefined;
    const entries = entriesOf(schema);
    let filled: unknown[] | Fields;
    if (schema.items && Array.isArray(value)) filled = fillList(schema.items, value, path);
    else if (schema.items || !isFields(value)) return value;
    else filled = entries ? fillMap(entries, value, path) : fillObject(schema, value, path, stays);
    return isEmpty(filled) && !stays ? undefined : filled;
  }

  /** An item or an entry is there even if it is blank, so no default is filled in for it later. */
  function fillRow(schema: Schema, value: unknown, path: Path) {
    const filled = fill(schema, value, path, schema.default === undefined);
    return filled === undefined ? schema.default : filled;
  }

  function fillList(schema: Schema, items: unknown[], path: Path) {
    const filled = items.map((item, at) => fillRow(schema, item, [...path, at]));
    const given = filled.slice(0, filled.findLastIndex((it) => it !== undefined) + 1);
    // The service names an item by its position, so a blank between others cannot just be left out.
    given.forEach((it, at) => {
      if (it === undefined && !typedText(items[at])?.trim())
        refuse([...path, at], "fill this in, or remove it");
    });
    return given;
  }

  function fillMap(schema: Schema, map: Fields, path: Path) {
    const rows = rowsOf(map);
    const entries = rows.flatMap(({ key, value }, at): [string, unknown][] => {
      const fault = keyFault(rows, at);
      if (fault) refuse([...path, at], fault);
      if (fault || !key) return [];
      const filled = fillRow(schema, value, [...path, key]);
      if (filled !== undefined) return [[key, filled]];
      if (schema.type === "string") return [[key, ""]];
      if (!typedText(value)?.trim()) refuse([...path, key], "give this key a value, or remove it");
      return [];
    });
    return Object.fromEntries(entries);
  }

  function fillObject(schema: Schema, { [MORE]: text, ...fields }: Fields, path: Path, stays: boolean) {
    const declared = schema.properties ?? {};
    const more = typeof text === "string" ? fieldsOf(read(text, OPEN_OBJECT, [...path, "*"])) : {};
    for (const name of Object.keys(more))
      if (Object.hasOwn(declared, name)) refuse([...path, "*"], `“${name}” has an input of its own`);
    const filled = Object.entries(fields)
      .map(([name, value]) => [name, fill(declared[name] ?? {}, value, [...path, name], false)] as const)
      .filter(([, value]) => value !== undefined);
    const given = { ...Object.fromEntries(filled), ...more };
    if (isEmpty(given) && !stays) return given;
    // With its required objects and lists in place, the service names the inputs that are missing within them.
    const lacking = requiredOf(schema).filter((name) => !(name in given) && !isLeaf(declared[name] ?? {}));
    const blank = (name: string) => fill(declared[name] ?? {}, undefined, [...path, name], true);
    return { ...given, ...Object.fromEntries(lacking.map((name) => [name, blank(name)])) };
  }

  return { value: fill(schema, draft, path, isRequired), faults };
}
