// The fields whose values the service cannot learn, such as those that Flux takes from a Secret.
// A manifest holds them as they are written, `${name}`, whatever their type. A form leaves them alone.

import { createContext } from "react";

import { fieldName, isWithin } from "./faults";
import { type Fields, isFields, valueAt, withValue } from "./json";

/** The names of the fields that the form leaves alone. */
export const LockedContext = createContext<string[]>([]);

/** Where `unknown` lies in a form's content. A merge patch replaces a list whole, so a path ends at one. */
export function lockedPaths(content: Fields, unknown: string[]) {
  const names = unknown.map((it) => it.replace(/^metadata\./, ""));
  const within = (fields: Fields, outer: string[]): string[][] =>
    Object.entries(fields).flatMap(([key, value]) => {
      const path = [...outer, key];
      const name = fieldName(path);
      if (!names.some((it) => isWithin(it, name))) return [];
      return isFields(value) && !names.includes(name) ? within(value, path) : [path];
    });
  return within(content, []);
}

/** `fields` with what `old` has at each of `paths`. */
export const keeping = (fields: Fields, old: Fields, paths: string[][]) =>
  paths
    .filter((path) => valueAt(fields, path) !== valueAt(old, path))
    .reduce((kept, path) => withValue(kept, path, valueAt(old, path)), fields);
