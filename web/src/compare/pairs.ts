import type { ResourceId } from "../api/types";
import { fieldName } from "../form/faults";
import { deepEquals, fieldsOf, isFields } from "../form/json";

/** What two environments have of one product and name. */
export interface Pair {
  key: string;
  product: string;
  name: string;
  source?: ResourceId;
  target?: ResourceId;
}

export function pairsOf(sources: ResourceId[], targets: ResourceId[]) {
  const pairs = new Map<string, Pair>();
  const add = (side: "source" | "target") => (resource: ResourceId) => {
    const { product, name } = resource;
    const key = `${name} ${product}`;
    pairs.set(key, { key, product, name, ...pairs.get(key), [side]: resource });
  };
  sources.forEach(add("source"));
  targets.forEach(add("target"));
  return [...pairs.values()].sort((a, b) => a.key.localeCompare(b.key));
}

export interface Difference {
  field: string;
  source: unknown;
  target: unknown;
}

/** A list is one value, since its items need not stand for each other. */
export function differences(source: unknown, target: unknown, path: string[]): Difference[] {
  if (deepEquals(source, target)) return [];
  const [left, right] = [fieldsOf(source), fieldsOf(target)];
  const keys = Object.keys({ ...left, ...right }).sort();
  const areObjects = [source, target].every((it) => it === undefined || isFields(it));
  if (!areObjects || keys.length === 0) return [{ field: fieldName(path), source, target }];
  return keys.flatMap((key) => differences(left[key], right[key], [...path, key]));
}
