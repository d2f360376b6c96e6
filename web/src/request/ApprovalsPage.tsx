import { CheckCheck } from "lucide-react";

import { useUndecided } from "../api/queries";
import { Empty } from "../ui/Empty";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { RequestTable } from "./RequestTable";

export function ApprovalsPage() {
  return (
    <>
      <Heading title="Approvals">
        Requests that wait for a decision, oldest first. Open one to read its diff and decide.
      </Heading>
      <Loaded query={useUndecided()}>
        {(requests) => {
          const [own, others] = [
            requests.filter((it) => it.may.approve),
            requests.filter((it) => !it.may.approve),
          ];
          return (
            <>
              <Panel title="Waiting for you" flush>
                {own.length > 0 ? (
                  <RequestTable label="Waiting for you" requests={own} />
                ) : (
                  <Empty icon={CheckCheck} title="Nothing waits for your approval" />
                )}
              </Panel>
              {others.length > 0 && (
                <Panel title="Waiting for somebody else" flush>
                  <RequestTable label="Waiting for somebody else" requests={others} />
                </Panel>
              )}
            </>
          );
        }}
      </Loaded>
    </>
  );
}
