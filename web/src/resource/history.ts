import type { Request } from "../api/types";

/** Such a request holds its resource: no other can change it meanwhile. */
export const isUnmerged = ({ phase, children }: Request) =>
  children.length === 0 && ["awaiting_approval", "waiting", "queued", "in_review"].includes(phase);

export const isMerged = ({ phase, pullRequest }: Pick<Request, "phase" | "pullRequest">) =>
  Boolean(pullRequest?.mergeCommit) ||
  ["syncing", "provisioning", "deleting", "ready", "deleted"].includes(phase);
