import { Lock } from "lucide-react";
import type { ReactNode } from "react";

import { Empty } from "../ui/Empty";
import { useRight } from "./me";

/** For a page that nothing links others to, but whose address they may be sent. */
export function ForRequesters({ children }: { children: ReactNode }) {
  if (useRight("request")) return children;
  return <Empty icon={Lock} title="You may not make requests" />;
}
