// How far a move is. The service stores nothing of one, so this is read from its plan and its requests.

import type { Plan, Request } from "../api/types";
import { isMerged, isUnmerged } from "../resource/history";

export const STEPS = [
  { step: "orphan", about: "The claim is told to leave its cloud resources behind." },
  { step: "observe", about: "The composite is created, and only reads them." },
  { step: "retire", about: "The claim is deleted, and its connection Secret with it." },
  { step: "manage", about: "The composite takes charge of them." },
] as const;

const positionOf = (of?: Plan | Request) => STEPS.findIndex((it) => it.step === of?.changes[0]?.step);

const asksForExternalName = (plan?: Plan) => Boolean(plan?.errors.some((it) => it.field === "externalName"));

/** `position` is that of the next step, and past the last once the move is over. */
export function progressOf(plan: Plan | undefined, requests: Request[]) {
  const newestFirst = requests.toSorted((a, b) => b.id.localeCompare(a.id));
  const open = newestFirst.find(isUnmerged);
  const taken = newestFirst.filter((it) => (it === open || isMerged(it)) && positionOf(it) >= 0);
  const requestAt = (position: number) => taken.find((it) => positionOf(it) === position);
  const isOver = plan?.valid && plan.files.length === 0 && positionOf(plan) < 0;
  const candidates = [
    positionOf(open),
    isOver ? STEPS.length : positionOf(plan),
    // A plan that is refused may name no step.
    asksForExternalName(plan) ? 1 : Math.min(positionOf(taken[0]) + 1, STEPS.length - 1),
  ];
  return { position: candidates.find((it) => it >= 0) ?? 0, open, requestAt };
}
