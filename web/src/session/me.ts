import { createContext, use } from "react";

import type { Me } from "../api/types";

export const MeContext = createContext<Me | null>(null);

export function useMe() {
  const me = use(MeContext);
  if (!me) throw new Error("useMe is for pages behind the Gate");
  return me;
}

/** Whether the user holds a right anywhere. It decides what is offered; the service decides what is allowed. */
export const useRight = (right: "request" | "approve" | "admin") => useMe().rights.includes(right);
