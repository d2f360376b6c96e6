// A resource's tree, as parts that keep their ids from one read to the next.

import { KeyRound } from "lucide-react";

import type { TreeNode } from "../api/types";
import { HEALTHS, lookOf } from "../ui/Pill";
import { humanized } from "../ui/words";

export interface Part {
  id: string;
  node: TreeNode;
  depth: number;
  /** It, or something below it, fails. */
  leadsToFault: boolean;
  children: Part[];
}

export function partOf(node: TreeNode, id = "root", depth = 0): Part {
  const children = node.children.map((child, at) => {
    const own = [child.apiVersion, child.kind, child.namespace, child.name ?? at].join("/");
    return partOf(child, `${id} ${own}`, depth + 1);
  });
  children.sort((a, b) => Number(b.leadsToFault) - Number(a.leadsToFault));
  return {
    id,
    node,
    depth,
    children,
    leadsToFault: node.health === "failing" || children.some((it) => it.leadsToFault),
  };
}

export const flattened = (part: Part): Part[] => [part, ...part.children.flatMap(flattened)];

/** The part to look at first: the one that the diagnosis names, else the worst. */
export function culprit(root: Part, named?: string) {
  const parts = flattened(root).filter((it) => it.node.presence !== "not_inspected");
  const worst = parts.toSorted((a, b) => HEALTHS.indexOf(a.node.health) - HEALTHS.indexOf(b.node.health))[0];
  return parts.find(({ node }) => `${node.kind}/${node.name ?? ""}` === named) ?? worst ?? root;
}

export const lookOfPart = ({ presence, health }: TreeNode) =>
  presence === "not_inspected" ? ({ tone: "quiet", icon: KeyRound } as const) : lookOf(health);

export const stateOf = ({ presence, health }: TreeNode) =>
  humanized(presence === "not_inspected" ? presence : health);
