// A preview's two flat lists, as one tree.

import type { PartAction, PartChange, Preview } from "../api/types";

export interface Branch {
  /** Stays the same from one plan to the next, so that what the user has unfolded stays open. */
  key: string;
  name: string;
  /** A composite that is known only from the parts in it has none. */
  kind?: string;
  change?: PartChange;
  children: Branch[];
}

const ORDER: PartAction[] = ["delete", "orphan", "update", "create"];

export const isLoss = (change?: PartChange) => change?.action === "delete" || change?.action === "orphan";

/** The place in `ORDER` of the worst that happens in a branch. */
const rankOf = ({ change, children }: Branch): number =>
  Math.min(change ? ORDER.indexOf(change.action) : ORDER.length, ...children.map(rankOf));

const sorted = (branches: Branch[]): Branch[] =>
  branches.map((it) => ({ ...it, children: sorted(it.children) })).sort((a, b) => rankOf(a) - rankOf(b));

/** The outermost parts, with the branches that lose something first. */
export function treeOf({ parts, unchanged }: Preview): Branch[] {
  const roots: Branch[] = [];
  // A replaced part is there twice, and withheld ones all have the same name.
  const byPath = new Map<string, Branch[]>();

  function add(within: string[], name: string, kind?: string, change?: PartChange) {
    const path = JSON.stringify([...within, name]);
    const namesakes = byPath.get(path) ?? [];
    const branch: Branch = { key: `${path} ${namesakes.length}`, name, kind, change, children: [] };
    byPath.set(path, [...namesakes, branch]);
    childrenAt(within, change).push(branch);
    return branch;
  }

  function childrenAt(path: string[], change?: PartChange): Branch[] {
    const name = path.at(-1);
    if (name === undefined) return roots;
    const known = byPath.get(JSON.stringify(path));
    const parent = known?.find((it) => isLoss(it.change) === isLoss(change)) ?? known?.[0];
    return (parent ?? add(path.slice(0, -1), name)).children;
  }

  const all = [
    ...parts.map((part) => ({ part, change: part })),
    ...unchanged.map((part) => ({ part, change: undefined })),
  ];
  all.sort((a, b) => a.part.within.length - b.part.within.length);
  for (const { part, change } of all) add(part.within, part.name, part.kind, change);
  return sorted(roots);
}
